name: A misread sheet
description: village misread a sheet, or asked about one that is clear. Une feuille a été mal lue.
title: "A misread sheet"
body:
  - type: markdown
    attributes:
      value: |
        Thank you. Real sheets are what we need most to read sheets better. First correct what was misread, and then make a report:

        - On the page, open the sheet's menu, and tap **Report a misreading**.
        - In a terminal, add `--report` to your command: `village score photo.jpg --set B4=lake --report report.zip`

        **Anyone can download what you attach.** The zip has no name in it unless you chose to keep the name or to send the whole photo. Even so, please look at its pictures first.

        Vous pouvez écrire en français. Sur la page, touchez **Signaler une erreur** dans le menu de la feuille. Tout le monde pourra voir le zip.
  - type: textarea
    id: report
    attributes:
      label: The report · Le rapport
      description: Drag the zip into this box. Please do not attach the photo itself, because its metadata may say where it was taken.
    validations:
      required: true
  - type: textarea
    id: what-went-wrong
    attributes:
      label: What went wrong? · Qu’est-ce qui n’allait pas ?
      description: Say what the total should be, and anything that your corrections do not show.
  - type: dropdown
    id: permission
    attributes:
      label: May we keep the report as a test? · Pouvons-nous garder le rapport comme test ?
      description: >-
        We would publish it in this repository under the project's MIT licence, and it would stay in the repository's
        history. Say yes only if the sheet is yours, or if its player agrees. For a child, a parent must agree.
      options:
        - Yes, keep it and publish it · Oui, gardez-le et publiez-le
        - No, only use it to find the fault · Non, seulement pour trouver le défaut
    validations:
      required: true
