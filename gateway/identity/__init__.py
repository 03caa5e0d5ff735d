"""Who someone is, and which table they may sit at."""
