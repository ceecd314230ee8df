"""Speed and memory, as ratios from one run. Run: python -m benches [--quick]"""
