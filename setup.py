"""What setup.cfg cannot say: the packages that live outside `sorts/`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["sorts", "sorts.*"]), "sorts.rules", "sorts.maps"],
    package_dir={"sorts": "sorts", "sorts.rules": "rules", "sorts.maps": "maps"},
)
