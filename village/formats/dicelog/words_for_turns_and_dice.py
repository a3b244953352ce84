"""The words by which a dice log may name a turn or a die, in each of our languages.

These are regular expressions for lines that `log_lines` has cleaned, so they are in lower case and
have no accents.
"""

# What people call turn 0: "setup", "set-up", "initial roll", "mise en place".
SETUP_WORDS = r"set[ -]?up|start|initial\w*|depart|debut|mise en place|preparation|installation"
# The words that come before the number of a turn: "round 3", "tour 3".
TURN_WORDS = r"round|turn|tour|manche|roll|throw|lancer|jet"
# The name of one of the two dice.
DIE_NAMES = (
    # "die 1", "d2", "dice_a", "die two"
    r"(?:die|dice|des?|d)[ _]?(?:[12ab]|one|two)"
    # "first die", "2nd dice", "premier de"
    r"|(?:first|second|1st|2nd|premier|deuxieme) (?:die|dice|de)"
)
# The words for the faces of a die, from 1 to 6.
FACE_WORDS = ("one|un|as|ace", "two|deux", "three|trois", "four|quatre", "five|cinq", "sixe?")
