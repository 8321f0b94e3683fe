"""What is withheld from the results once every figure is made. `disclosure` applies it all."""
