"""From the sides of a layout to joints: tabs, ripples, and the loop that repairs them."""
