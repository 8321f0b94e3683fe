"""Answers to the questions that an opposing expert asks of a finding."""
