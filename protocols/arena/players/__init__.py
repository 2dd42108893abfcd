"""Another program behind one interface, whichever protocol it speaks."""
