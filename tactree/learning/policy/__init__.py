"""Non-parametric REPS for a Gymnasium environment, on its observations or on a learned state."""
