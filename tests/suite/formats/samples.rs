//! A clean file for each reader, with accents and other scripts in its names and labels.

use std::io::{Cursor, Write};

use super::{ddi, limesurvey, redcap};

pub const NATIVE: &str = r#"<questionnaire name="t">
<input name="wave" type="integer" min="1" max="3"/>
<question name="âge" type="integer" min="0" max="120" valid="âge
!= 99"><text>Quel
âge ?</text></question>
<question name="ភ្នំ" type="single" if="âge &gt; 15"><text>年齢は？</text>
<choice code="sí">Да</choice><choice code="no">لا</choice></question>
<question name="خانه‌ها" type="decimal" min="0" max="9000" if="ភ្នំ = 'sí'"/>
<question name="seen" type="date"/>
<loop name="trip" at-will="true"><question name="km" type="integer"/></loop>
</questionnaire>"#;

pub const RULES: &str = r#"<rules format="1">
<never name="zéro" for="trip" if="km = 0 and
âge &lt; 5"/>
<universe question="ភ្នំ" is="âge gt 15"/>
<allow rule="dead-end" item="seen">Déjà vu.</allow>
</rules>"#;

pub const PROFILE: &str = r#"<profile format="1">
<answers question="âge" if="wave &lt; 2"><normal mean="40" sd="9" min="1" weight="2"/><range max="5"/></answers>
<answers question="ភ្នំ"><choice code="sí" weight="9"/><choice code="no"/></answers>
<answers question="خانه‌ها"><lognormal median="90" sigma="1"/></answers>
<loop name="trip" max="3"><poisson mean="2"/></loop>
<arrivals><point at="08:00" weight="1"/><point at="17:00" weight="2"/></arrivals>
</profile>"#;

/// For [`NATIVE`]. The second respondent is too young for their answer.
pub const DATA: &str = "respondent_id,wave,âge,ភ្នំ,خانه‌ها,seen,km[1]
1,1,30,sí,1234.5,2021-03-24,5
2,2,9,no,,2022-04-03,
3,3,40,sí,10.25,2020-01-02,7
4,1,50,no,,2020-11-22,
5,2,60,no,,2020-12-23,
";

pub const SAMPLE: &str = "respondent_id,wave,خانه‌ها,seen,région,weight
A1,1,1234.5,2021-03-24,Orléans,1.25
A2,2,10.25,2022-04-03,south,0.80
A3,3,7.5,2022-05-13,north,1500.5
";

pub const XFORM: &str = r#"<h:html><h:head><h:title>Ménage</h:title><model>
<itext><translation lang="fr"><text id="a"><value>Quel âge ?</value></text></translation></itext>
<instance><data id="t"><âge/><one/><many/><day/><row jr:template=""><größe/><twice/></row><x/></data></instance>
<instance id="towns"><root><item><name>a</name><label>Århus</label><size>1</size></item>
<item><name>b</name><label>Київ</label><size>9</size></item></root></instance>
<bind nodeset="/data/âge" type="int" constraint=". &lt; 120" required="true()"/>
<bind nodeset="/data/one" relevant="/data/âge
&gt; 15"/>
<bind nodeset="/data/day" type="date"/>
<bind nodeset="/data/row/größe" type="decimal"/>
<bind nodeset="/data/row/twice" calculate="../größe * 2 + position(..)"/>
<bind nodeset="/data/x" relevant="selected(../many, '1') or sum(../row/twice) &gt; 3"/>
<setvalue event="odk-instance-first-load" ref="/data/day" value="today()"/>
</model></h:head><h:body>
<input ref="/data/âge"><label ref="jr:itext('a')"/></input>
<select1 ref="/data/one"><label>Ville</label><itemset nodeset="instance('towns')/root/item[size &lt; /data/âge]">
<value ref="name"/><label ref="label"/></itemset></select1>
<select ref="/data/many"><item><label>Un</label><value>1</value></item><item><value>2</value></item></select>
<input ref="/data/day"/>
<group ref="/data/row"><repeat nodeset="/data/row"><range ref="/data/row/größe" start="1" end="5"/></repeat></group>
<input ref="/data/x"><label>À <output value="/data/one"/></label></input>
</h:body></h:html>"#;

pub const XLSFORM: &str = "# survey
type|name|label|relevant|constraint|calculation|choice_filter|repeat_count|default|trigger|parameters
integer|âge|Quel âge ?||. < 120||||3
select_one_from_file towns.csv|town|Ville|${âge} > 15|||size < ${âge}
select_multiple_from_file towns.xml|towns|Villes
begin_repeat|row|Rang|||||${âge} div 40
select_one yes or_other|ok|${town} ?
range|size|Taille||||||||start=1 end=5
end_repeat
calculate|total||||sum(${size})||||${town}
note|end|Fin|pulldata('towns', 'size', 'name', ${town}) = 9
# choices
list_name|name|label
yes|1|Oui
yes|0|Non
# settings
form_title|version
Ménage|1";

pub const TOWNS_CSV: &str = "name,label,size\na,Århus,1\nb,Київ,9\n";
pub const TOWNS_XML: &str = "<root>\n<item><name>a</name><label>Århus</label></item>\n</root>";

pub const ODM: &str = r#"<ODM><Study><GlobalVariables><StudyName>Étude</StudyName>
<r:RepeatingInstrument r:RepeatInstrument="dose"/></GlobalVariables><MetaDataVersion>
<StudyEventDef OID="E" r:UniqueEventName="start"><FormRef FormOID="F"/></StudyEventDef>
<FormDef OID="F" r:FormName="dose"><ItemGroupRef ItemGroupOID="G"/></FormDef>
<ItemGroupDef OID="G"><ItemRef ItemOID="pets"/><ItemRef ItemOID="mg"/></ItemGroupDef>
<ItemDef OID="pets" r:FieldType="checkbox"><Question><TranslatedText>Bêtes ?</TranslatedText></Question>
<CodeListRef CodeListOID="L"/></ItemDef>
<ItemDef OID="mg" r:FieldType="text" r:TextValidationType="int" r:BranchingLogic="[pets(1)] = '1' or
[mg][previous-instance] &gt; 2"><RangeCheck Comparator="LE"><CheckValue>50</CheckValue></RangeCheck></ItemDef>
<CodeList OID="L" r:CheckboxChoices="1, Chat | 2, 犬"/>
</MetaDataVersion></Study></ODM>"#;

pub fn dictionary() -> String {
    redcap::text(
        "a; checkbox; 1, Déjà | 2, 犬; ; ; ; ; y; @NONEOFTHEABOVE='2' @DEFAULT=\"1\"; {b}
         b; text; ; date_ymd; 1/2/2000; [e][b]; [a(1)] = \"1\" and sum([c], 2) ^ 2 < '10'
         c; calc; if(contains([b], 'x'), round(datediff([b], 'today', 'y', 'ymd', true), 1), mean([c][2]))
         d; text; ; ; ; ; ; ; @CALCDATE([b], 1, 'M')",
    )
}

pub fn instrument() -> String {
    let vtl = "if isnull({a}) then between(cast(substr({a}, 1, 2), integer), 1, 2)
               else nvl({n}, 0) in {1, 2} or {a} = \"é\"";
    ddi::text("filter", &ddi::filter("vtl", vtl, ""))
}

pub fn survey() -> String {
    limesurvey::text(
        "qid=9; title=x; type=R; relevance={countifop('>', 1, that.many.sq_a.NAOK) + rand(1, 2) > n.value}
         qid=91; parent_qid=9; title=a; question=Première
         qid=10; title=y; type=*; question={if(regexMatch('/^é|b$/i', list.shown), 1X7X2 < '10')}",
        "attribute=array_filter; value=many\nattribute=em_validation_q; value=this != n",
        "",
    )
}

pub fn xml_forms() -> [String; 5] {
    [NATIVE.to_owned(), XFORM.to_owned(), ODM.to_owned(), instrument(), survey()]
}

/// An `.xls` workbook of one sheet, whose cells are rows, columns and ASCII texts. It says that it
/// has so many rows.
pub fn xls(cells: &[(u16, u16, &str)], stated_rows: u32) -> Vec<u8> {
    let record = |kind: u16, parts: &[&[u8]]| {
        let data = parts.concat();
        [&kind.to_le_bytes()[..], &(data.len() as u16).to_le_bytes(), &data].concat()
    };
    let begin = |part: u8| record(0x0809, &[&[0, 6, part, 0], &[0; 12]]);
    let globals = |start: usize| {
        let sheet = record(0x0085, &[&(start as u32).to_le_bytes(), &[0, 0, 6, 0], b"survey"]);
        [begin(5), sheet, record(0x000A, &[])].concat()
    };
    let mut book = [globals(globals(0).len()), begin(0x10)].concat();
    book.extend(record(0x0200, &[&[0; 4], &stated_rows.to_le_bytes(), &[0, 0, 0, 1, 0, 0]]));
    for &(row, column, text) in cells {
        let place = [row, column, 0, text.len() as u16].map(u16::to_le_bytes).concat();
        book.extend(record(0x0204, &[&place, &[0], text.as_bytes()]));
    }
    book.extend(record(0x000A, &[]));
    let empty = Cursor::new(Vec::new());
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, empty).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&book).unwrap();
    file.into_inner().into_inner()
}

pub const XLS_CELLS: [(u16, u16, &str); 4] =
    [(0, 0, "type"), (0, 1, "name"), (1, 0, "text"), (1, 1, "town")];
