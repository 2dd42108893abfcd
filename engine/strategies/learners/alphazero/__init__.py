"""AlphaZero: a network guides a search, and learns from the games that the search plays."""
