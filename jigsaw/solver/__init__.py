"""The solver: counts the ways in which loose pieces go together by shape alone.

    forms       which sides have the same shape, and which shapes fit against each other
    pieces      the shuffled pieces, sorted into types, and the outline that they must fill
    partial     a partial assembly, and whether a piece can be added to it
    search      backtracking over arrangements of types, and the count
    assemblies  from arrangements to where each piece goes
    doubles     whimsies that fit in more than one way

Points are complex numbers: the search is a loop over small things, and none of its arithmetic ends up in a cut.
"""
