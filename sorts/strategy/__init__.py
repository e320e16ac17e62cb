"""What a strategist measures and computes. Rules make the choices."""
