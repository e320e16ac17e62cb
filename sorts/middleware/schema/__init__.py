"""Every percept and command, declared once. The link, the checker and the reference page come from here."""
