import pytest

from village.formats.name_list import parse_names
from village.limits import MAX_LISTED_NAMES, MAX_NAME_LIST_BYTES
from village.words import VillageError

FIRST_NAMES = ["Anna", "Ben", "Élodie"]
FULL_NAMES = ["Anna Martin", "Ben O'Neil", "Élodie Le Gall"]


@pytest.mark.parametrize(
    "text",
    [
        "Anna,Ben,Élodie",
        " Anna , Ben,  Élodie, ",
        "Anna; Ben; Élodie",
        "Anna\tBen\tÉlodie",
        "Anna, Ben and Élodie",
        "Anna, Ben, and Élodie",
        "Joueurs : Anna, Ben et Élodie",
        "Players:\nAnna, Ben, Élodie",
        "Anna,\nBen,\nÉlodie",
        "Anna, Ben,\nÉlodie",
        "Anna\r\n\r\nBen\r\nE\u0301lodie\r\n",
        "Anna\rBen\rÉlodie",
        "Anna\u200b\n\u00a0Ben\nÉlodie",
        "1. Anna\n2) Ben\n3 - Élodie",
        "1 Anna\n2 Ben\n3 Élodie",
        "1.\tAnna\n2.\tBen\n3.\tÉlodie",
        "- Anna\n• Ben\n* Élodie",
        "Class 4B\n--------\nAnna\nBen\nÉlodie\nTotal: 3",
        "Year 4\nAnna\nBen\nÉlodie",
        "CM1 B\nAnna\nBen\nÉlodie",
        "Mrs Smith's class\nAnna\nBen\nÉlodie",
        "School,Oak Primary\nStudent,Age\nAnna,9\nBen,10\nÉlodie,9",
        "Name,Role\nAnna,Student\nBen,Student\nÉlodie,Student",
        "Prénom;Statut\nAnna;Déléguée\nBen;Élève\nÉlodie;Suppléante",
        "# the chess club\nAnna\nBen\nÉlodie",
        "```text\nAnna\nBen\nÉlodie\n```",
        "Autumn term\n1,Anna\n2,Ben\n3,Élodie",
        "Name\nAnna\nBen\nÉlodie",
        "Vorname\nAnna\nBen\nÉlodie",
        "Klasse 4b\nSchüler*in;Alter\nAnna;9\nBen;10\nÉlodie;9",
        "Klasse 4b\nAnna\nBen\nÉlodie",
        "Nombre\nAnna\nBen\nÉlodie",
        "Anna;9\nBen;\nÉlodie;9",
        "Prénom;Classe\nAnna;CM1\n;\nBen;CM1\nÉlodie;CM2",
        "1,Anna,anna@example.org,F\n2,Ben,ben@example.org,M\n3,Élodie,elodie@example.org,F",
        "Anna, 9\nBen, 10\nÉlodie, 9",
        "Student,Name,Parent name\n101,Anna,Sue\n102,Ben,Tom\n103,Élodie,Luc",
        "| # | Player |\n|---|---|\n| 1 | Anna |\n| 2 | Ben |\n| 3 | Élodie |",
        "Anna <anna@example.org>; Ben <ben@example.org>; Élodie <e@example.org>",
    ],
)
def test_a_list_of_first_names_reads_the_same_however_it_was_typed(text):
    assert parse_names(text, "class.txt") == FIRST_NAMES


@pytest.mark.parametrize(
    "text",
    [
        "First name,Last name\nAnna,Martin\nBen,O'Neil\nÉlodie,Le Gall",
        "last_name,first_name\nMartin,Anna\nO'Neil,Ben\nLe Gall,Élodie",
        "sep=;\nNOM;PRÉNOM;Né(e) le\nMartin;Anna;01/02/2017\nO'Neil;Ben;\nLe Gall;Élodie;\n3 élèves",
        "Students\n\nNo.\tSurname\tName\n1\tMartin\tAnna\n2\tO'Neil\tBen\n3\tLe Gall\tÉlodie",
        "École Jean Jaurès;\nNom de l’élève;Prénom de l’élève\nMartin;Anna\nO'Neil;Ben\nLe Gall;Élodie",
        *(
            f"{header}\nMartin;Anna\nO'Neil;Ben\nLe Gall;Élodie"
            for header in (
                "Nachname;Vorname",
                "Name;Vorname(n)",
                "Familienname;Rufname",
                "Achternaam;Voornaam",
                "Apellidos;Nombre",
                "Cognome;Nome",
                "Sobrenome;Nome",
                "Nazwisko;Imię",
            )
        ),
        "Nr.;Vorname;Nachname;Klasse\n1;Anna;Martin;4b\n2;Ben;O'Neil;4b\n3;Élodie;Le Gall;4b",
        "Nombre;Apellidos;Tutor\nAnna;Martin;Sue\nBen;O'Neil;Tom\nÉlodie;Le Gall;Luc",
        '"Name, Vorname"\n"Martin, Anna"\n"O\'Neil, Ben"\n"Le Gall, Élodie"',
        "Name,First name\nAnna Martin,Anna\nBen O'Neil,Ben\nÉlodie Le Gall,Élodie",
        "Anna,Martin\nBen,O'Neil\nÉlodie,Le Gall",
        "Anna,Martin,Student\nBen,O'Neil,Student\nÉlodie,Le Gall,Student",
        "Anna;Martin;Owls\nBen;O'Neil;Owls\nÉlodie;Le Gall;Owls",
        '"Martin, Anna"\n"O\'Neil, Ben"\n"Le Gall, Élodie"',
        'Student Name,ID\n"Martin, Anna",1\n"O\'Neil, Ben",2\n"Le Gall, Élodie",3',
        "Martin, Anna\nO'Neil, Ben\nLe Gall, Élodie",
        "Name\nMartin, Anna\nO'Neil, Ben\nLe Gall, Élodie",
        "1. Martin, Anna\n2. O'Neil, Ben\n3. Le Gall, Élodie",
        "Martin, Anna; O'Neil, Ben; Le Gall, Élodie",
        "Martin, Anna\t4B\nO'Neil, Ben\t4B\nLe Gall, Élodie\t4B",
        'Name,Notes\nAnna Martin,"sits in\nthe front"\nName,Notes\nBen O\'Neil,\nÉlodie Le Gall,',
    ],
)
def test_first_and_last_names_are_joined_with_the_first_name_first(text):
    assert parse_names(text, "class.csv") == FULL_NAMES


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Anna", ["Anna"]),
        ("Mum, Dad, Child", ["Mum", "Dad", "Child"]),
        ("MARTIN;Anna\nDURAND;Ben", ["Anna MARTIN", "Ben DURAND"]),
        ("Anna,Martin\nBen,Martin", ["Anna Martin", "Ben Martin"]),
        ("Team 1, Team 2, 李明, Anna B.", ["Team 1", "Team 2", "李明", "Anna B."]),
        ('"Sam Lee, Jr."\n50 Cent\nMum and Leo', ["Sam Lee, Jr.", "50 Cent", "Mum and Leo"]),
        ("First name,Last name\nAnna,Li\nBen,Child\nCleo,Ng", ["Anna Li", "Ben Child", "Cleo Ng"]),
        ("Anna,Li\nBen,Childs\nCleo,Ng", ["Anna Li", "Ben Childs", "Cleo Ng"]),
        ("Mum\nChild\nDad", ["Mum", "Child", "Dad"]),
        ("Year 4\nYear 5\nYear 6", ["Year 4", "Year 5", "Year 6"]),
        ("1\n2\n3", ["1", "2", "3"]),
    ],
)
def test_unusual_names_are_kept(text, names):
    assert parse_names(text, "class.txt") == names


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "holds no names"),
        (" ,\n,", "holds no names"),
        ("First name,Last name\n", "holds no names"),
        ("No,Last name,Email", "holds no names"),
        ("Autumn term,\nAnna,Martin\nBen,Durand", "a title or a player"),
        ("Förnamn;Efternamn;Ålder\nAnna;Martin;9\nBen;Durand;10", '"Förnamn, Efternamn, Ålder" could be a title'),
        ("Nimi,Sähköposti\nAnna,a@example.org\nBen,b@example.org", "a title or a player"),
        ("Anna, " + "Bartholomew " * 6, "too long for the code"),
        ("Anna, Ben, anna", 'Add an initial, like "anna B."'),
        ("Élodie\nE\u0301lodie", "Add an initial"),
        ("Anna, Ben\nCleo, Dan", "one person or two"),
        ("Anna\nMartin, Ben\nCleo", "one person or two"),
        ("Anna,Martin,Sue\nBen,Durand,Tom", "which hold the names"),
        ('"Anna\nBen\nCleo', "never closed"),
        pytest.param("\n".join(f"Pupil {n}" for n in range(MAX_LISTED_NAMES + 1)), "limit of 500", id="many"),
        pytest.param("a" * (MAX_NAME_LIST_BYTES + 1), "limit of 1 MB", id="large"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused_with_advice(text, advice):
    with pytest.raises(VillageError) as refusal:
        parse_names(text, "class.txt")
    assert str(refusal.value).startswith("class.txt") and advice in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Anna List\nCount Basie\nNombre Diaz\nTotal students", ["Anna List", "Count Basie", "Nombre Diaz"]),
        ("Student List\nGirls:\nAnna\nGroup 2\nBen\nTotal", ["Anna", "Ben"]),
        ("Team 1\nTeam 2", ["Team 1", "Team 2"]),
    ],
)
def test_headings_and_footers_are_told_from_names(text, names):
    assert parse_names(text, "The list") == names
