"""The sheets of one game: what each holds, their pooled dice, answers, questions and ranks. Values in, values out."""
