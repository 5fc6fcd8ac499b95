#!/bin/sh
# Puts the examples where the reference pages expect them, with stand-ins for a reader's own files.
cp examples/*.* .
for name in form.xlsx new.xlsx spec.xlsx; do cp survey.xlsx "$name"; done
cp draft.xlsx old.xlsx
cp pilot.csv tests.csv
cp profile.xml adults.xml
cp profile.xml field.xml
routeproof convert survey.xlsx -o survey.xml
cp survey.xml spec.xml
routeproof generate survey.xlsx -n 20 -o pilot.xlsx
routeproof plan survey.xlsx --cover questions -o plan.json
echo "<document><LimeSurveyDocType>Survey</LimeSurveyDocType>
  <groups><rows><row><gid>1</gid></row></rows></groups>
  <questions><rows><row><qid>1</qid><gid>1</gid><title>AGE</title><type>N</type></row></rows></questions>
</document>" >survey.lss
printf '#!/bin/sh\nexec routeproof play instrument.xlsx --protocol\n' >driver
chmod +x driver
