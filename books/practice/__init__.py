"""What the player should practise today: the cards, where they come from, and their schedule."""
