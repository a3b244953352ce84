"""Decides what to ask a player about their sheet, and words each question.

A sheet's reading or its result comes in, and `Question` values go out. The player's replies come
back later as the `answers` of an entry. Read `questions.py` first.
"""
