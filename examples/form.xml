<?xml version="1.0"?>
<h:html xmlns="http://www.w3.org/2002/xforms" xmlns:h="http://www.w3.org/1999/xhtml" xmlns:ev="http://www.w3.org/2001/xml-events" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:jr="http://openrosa.org/javarosa" xmlns:orx="http://openrosa.org/xforms" xmlns:odk="http://www.opendatakit.org/xforms">
  <h:head>
    <h:title>Work and health</h:title>
    <model odk:xforms-version="1.0.0">
      <itext>
        <translation lang="English (en)">
          <text id="interviewers-0">
            <value>A</value>
          </text>
          <text id="interviewers-1">
            <value>B</value>
          </text>
          <text id="interviewers-2">
            <value>C</value>
          </text>
          <text id="yes_no-0">
            <value>Yes</value>
          </text>
          <text id="yes_no-1">
            <value>No</value>
          </text>
          <text id="sexes-0">
            <value>Female</value>
          </text>
          <text id="sexes-1">
            <value>Male</value>
          </text>
          <text id="symptoms-0">
            <value>Fever</value>
          </text>
          <text id="symptoms-1">
            <value>Cough</value>
          </text>
          <text id="symptoms-2">
            <value>Headache</value>
          </text>
          <text id="/data/interviewer:label">
            <value>Interviewer</value>
          </text>
          <text id="/data/wave:label">
            <value>Wave of the survey</value>
          </text>
          <text id="/data/consent:label">
            <value>Do you agree to take part?</value>
          </text>
          <text id="/data/interview:label">
            <value>Interview</value>
          </text>
          <text id="/data/interview/age:label">
            <value>How old are you?</value>
          </text>
          <text id="/data/interview/sex:label">
            <value>What is your sex?</value>
          </text>
          <text id="/data/interview/work:label">
            <value>Work</value>
          </text>
          <text id="/data/interview/work/worked:label">
            <value>Did you work last week?</value>
          </text>
          <text id="/data/interview/work/hours:label">
            <value>For how many hours?</value>
          </text>
          <text id="/data/interview/work/looking:label">
            <value>Are you looking for work?</value>
          </text>
          <text id="/data/interview/health:label">
            <value>Health</value>
          </text>
          <text id="/data/interview/health/pregnant:label">
            <value>Are you pregnant?</value>
          </text>
          <text id="/data/interview/health/symptoms:label">
            <value>Which of these did you have last week?</value>
          </text>
          <text id="/data/interview/health/fever_days:label">
            <value>On how many days did you have a fever?</value>
          </text>
        </translation>
        <translation lang="French (fr)">
          <text id="interviewers-0">
            <value>A</value>
          </text>
          <text id="interviewers-1">
            <value>B</value>
          </text>
          <text id="interviewers-2">
            <value>C</value>
          </text>
          <text id="yes_no-0">
            <value>Oui</value>
          </text>
          <text id="yes_no-1">
            <value>Non</value>
          </text>
          <text id="sexes-0">
            <value>Féminin</value>
          </text>
          <text id="sexes-1">
            <value>Masculin</value>
          </text>
          <text id="symptoms-0">
            <value>Fièvre</value>
          </text>
          <text id="symptoms-1">
            <value>Toux</value>
          </text>
          <text id="symptoms-2">
            <value>Mal de tête</value>
          </text>
          <text id="/data/interviewer:label">
            <value>Enquêteur</value>
          </text>
          <text id="/data/wave:label">
            <value>Vague de l'enquête</value>
          </text>
          <text id="/data/consent:label">
            <value>Acceptez-vous de participer ?</value>
          </text>
          <text id="/data/interview:label">
            <value>Entretien</value>
          </text>
          <text id="/data/interview/age:label">
            <value>Quel âge avez-vous ?</value>
          </text>
          <text id="/data/interview/sex:label">
            <value>Quel est votre sexe ?</value>
          </text>
          <text id="/data/interview/work:label">
            <value>Travail</value>
          </text>
          <text id="/data/interview/work/worked:label">
            <value>Avez-vous travaillé la semaine dernière ?</value>
          </text>
          <text id="/data/interview/work/hours:label">
            <value>Combien d'heures ?</value>
          </text>
          <text id="/data/interview/work/looking:label">
            <value>Cherchez-vous du travail ?</value>
          </text>
          <text id="/data/interview/health:label">
            <value>Santé</value>
          </text>
          <text id="/data/interview/health/pregnant:label">
            <value>Êtes-vous enceinte ?</value>
          </text>
          <text id="/data/interview/health/symptoms:label">
            <value>Qu'avez-vous eu la semaine dernière ?</value>
          </text>
          <text id="/data/interview/health/fever_days:label">
            <value>Combien de jours avez-vous eu de la fièvre ?</value>
          </text>
        </translation>
      </itext>
      <instance>
        <data id="work_and_health">
          <interviewer/>
          <wave/>
          <consent/>
          <interview>
            <age/>
            <sex/>
            <work>
              <worked/>
              <hours/>
              <looking/>
            </work>
            <health>
              <pregnant/>
              <symptoms/>
              <fever_days/>
            </health>
          </interview>
          <meta>
            <instanceID/>
          </meta>
        </data>
      </instance>
      <instance id="interviewers">
        <root>
          <item>
            <itextId>interviewers-0</itextId>
            <name>a</name>
          </item>
          <item>
            <itextId>interviewers-1</itextId>
            <name>b</name>
          </item>
          <item>
            <itextId>interviewers-2</itextId>
            <name>c</name>
          </item>
        </root>
      </instance>
      <instance id="yes_no">
        <root>
          <item>
            <itextId>yes_no-0</itextId>
            <name>yes</name>
          </item>
          <item>
            <itextId>yes_no-1</itextId>
            <name>no</name>
          </item>
        </root>
      </instance>
      <instance id="sexes">
        <root>
          <item>
            <itextId>sexes-0</itextId>
            <name>female</name>
          </item>
          <item>
            <itextId>sexes-1</itextId>
            <name>male</name>
          </item>
        </root>
      </instance>
      <instance id="symptoms">
        <root>
          <item>
            <itextId>symptoms-0</itextId>
            <name>fever</name>
          </item>
          <item>
            <itextId>symptoms-1</itextId>
            <name>cough</name>
          </item>
          <item>
            <itextId>symptoms-2</itextId>
            <name>headache</name>
          </item>
        </root>
      </instance>
      <bind nodeset="/data/interviewer" type="string" required="true()"/>
      <bind nodeset="/data/wave" type="int" constraint=". &gt;= 1 and . &lt;= 3" required="true()"/>
      <bind nodeset="/data/consent" type="string" required="true()"/>
      <bind nodeset="/data/interview" relevant=" /data/consent  = 'yes'"/>
      <bind nodeset="/data/interview/age" type="int" constraint=". &gt;= 15 and . &lt;= 99" required="true()"/>
      <bind nodeset="/data/interview/sex" type="string" required="true()"/>
      <bind nodeset="/data/interview/work" relevant=" /data/interview/age  &gt;= 18"/>
      <bind nodeset="/data/interview/work/worked" type="string" required="true()"/>
      <bind nodeset="/data/interview/work/hours" type="int" relevant=" /data/interview/work/worked  = 'yes'" constraint=". &gt;= 1 and . &lt;= 100" required="true()"/>
      <bind nodeset="/data/interview/work/looking" type="string" relevant=" /data/interview/work/worked  = 'no'" required="true()"/>
      <bind nodeset="/data/interview/health/pregnant" type="string" relevant=" /data/interview/sex  = 'female' and  /data/interview/age  &lt;= 49" required="true()"/>
      <bind nodeset="/data/interview/health/symptoms" type="string"/>
      <bind nodeset="/data/interview/health/fever_days" type="int" relevant="selected( /data/interview/health/symptoms , 'fever')" constraint=". &gt;= 1 and . &lt;= 7" required="true()"/>
      <bind nodeset="/data/meta/instanceID" type="string" readonly="true()" jr:preload="uid"/>
    </model>
  </h:head>
  <h:body>
    <select1 ref="/data/interviewer">
      <label ref="jr:itext('/data/interviewer:label')"/>
      <itemset nodeset="instance('interviewers')/root/item">
        <value ref="name"/>
        <label ref="jr:itext(itextId)"/>
      </itemset>
    </select1>
    <input ref="/data/wave">
      <label ref="jr:itext('/data/wave:label')"/>
    </input>
    <select1 ref="/data/consent">
      <label ref="jr:itext('/data/consent:label')"/>
      <itemset nodeset="instance('yes_no')/root/item">
        <value ref="name"/>
        <label ref="jr:itext(itextId)"/>
      </itemset>
    </select1>
    <group ref="/data/interview">
      <label ref="jr:itext('/data/interview:label')"/>
      <input ref="/data/interview/age">
        <label ref="jr:itext('/data/interview/age:label')"/>
      </input>
      <select1 ref="/data/interview/sex">
        <label ref="jr:itext('/data/interview/sex:label')"/>
        <itemset nodeset="instance('sexes')/root/item">
          <value ref="name"/>
          <label ref="jr:itext(itextId)"/>
        </itemset>
      </select1>
      <group ref="/data/interview/work">
        <label ref="jr:itext('/data/interview/work:label')"/>
        <select1 ref="/data/interview/work/worked">
          <label ref="jr:itext('/data/interview/work/worked:label')"/>
          <itemset nodeset="instance('yes_no')/root/item">
            <value ref="name"/>
            <label ref="jr:itext(itextId)"/>
          </itemset>
        </select1>
        <input ref="/data/interview/work/hours">
          <label ref="jr:itext('/data/interview/work/hours:label')"/>
        </input>
        <select1 ref="/data/interview/work/looking">
          <label ref="jr:itext('/data/interview/work/looking:label')"/>
          <itemset nodeset="instance('yes_no')/root/item">
            <value ref="name"/>
            <label ref="jr:itext(itextId)"/>
          </itemset>
        </select1>
      </group>
      <group ref="/data/interview/health">
        <label ref="jr:itext('/data/interview/health:label')"/>
        <select1 ref="/data/interview/health/pregnant">
          <label ref="jr:itext('/data/interview/health/pregnant:label')"/>
          <itemset nodeset="instance('yes_no')/root/item">
            <value ref="name"/>
            <label ref="jr:itext(itextId)"/>
          </itemset>
        </select1>
        <select ref="/data/interview/health/symptoms">
          <label ref="jr:itext('/data/interview/health/symptoms:label')"/>
          <itemset nodeset="instance('symptoms')/root/item">
            <value ref="name"/>
            <label ref="jr:itext(itextId)"/>
          </itemset>
        </select>
        <input ref="/data/interview/health/fever_days">
          <label ref="jr:itext('/data/interview/health/fever_days:label')"/>
        </input>
      </group>
    </group>
  </h:body>
</h:html>
