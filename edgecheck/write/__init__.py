"""A module for each output format. Each yields its text in parts, so a long reading is never held twice."""
