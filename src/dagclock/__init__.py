"""dagclock"""
