"""Another program or an agent behind one interface: `Player` at chess, `GamePlayer` at any game."""
