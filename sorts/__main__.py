from sorts.cli import main

main()
