"""Marking a folder of students' answers to the exercises."""
