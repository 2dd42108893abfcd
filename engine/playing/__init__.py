"""What `Engine` consults for one decision: the book, the tables, a level or a quick guess."""
