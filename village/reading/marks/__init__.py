"""Works out what each mark may be, by comparing the mark with the same player's other marks.

The networks' predictions for one view of a sheet come in. A cost for each reading of each mark goes
out. For drawings, read drawing_costs.py first and then legend.py. For numbers, read figure_costs.py
first and then field_costs.py. Both drawings and figures are compared with the help of likeness.py.

A comment such as "(cells, meanings)" gives the shape of an array: one row for each cell, and one
column for each meaning.
"""
