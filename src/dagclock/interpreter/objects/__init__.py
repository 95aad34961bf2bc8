"""The functions and classes that a file defines, and what is assumed of calls into unseen code."""
