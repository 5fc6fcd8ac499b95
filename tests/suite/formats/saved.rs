//! Files as people save them read the same as clean ones, whichever reader they are for.

use fancy_regex::{Captures, Regex};

use super::readers::{self, Reader};
use super::samples::{self, DATA, NATIVE, PROFILE, RULES, SAMPLE, TOWNS_CSV, TOWNS_XML};
use super::{read, redcap};

fn xml_files() -> Vec<(Reader, String)> {
    let beside: [(Reader, _); 3] =
        [(readers::rules, RULES), (readers::profile, PROFILE), (readers::xml_list, TOWNS_XML)];
    let forms = samples::xml_forms().map(|form| (readers::questionnaire as Reader, form));
    forms.into_iter().chain(beside.map(|(reader, text)| (reader, text.to_owned()))).collect()
}

fn tables() -> [(Reader, String); 5] {
    [
        (
            readers::questionnaire,
            redcap::text("a; radio; 1, Oui | 2, Déjà\n b; text; ; ; ; ; [a] = \"1\""),
        ),
        (readers::csv_list, TOWNS_CSV.to_owned()),
        (readers::data, DATA.to_owned()),
        (readers::pilot, DATA.to_owned()),
        (readers::sample_file, SAMPLE.to_owned()),
    ]
}

#[track_caller]
fn assert_same(reader: Reader, clean: &str, saved: &[Vec<u8>]) {
    let expected = reader(clean.as_bytes()).unwrap();
    assert!(!expected.is_empty() && !expected.starts_with(['E', 'W']), "{expected}");
    for saved in saved {
        assert_eq!(reader(saved), Ok(expected.clone()), "{}", String::from_utf8_lossy(saved));
    }
}

/// What the encoding lacks is written as a numbered character.
fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into_owned()
}

fn replaced(text: &str, pattern: &str, by: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(text, by).into_owned()
}

#[test]
fn byte_order_marks_utf_16_and_line_ends_change_nothing() {
    for (reader, clean) in xml_files().into_iter().chain(tables()) {
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let [little, big] = [u16::to_le_bytes, u16::to_be_bytes]
            .map(|order| marked.encode_utf16().flat_map(order).collect());
        assert_same(
            reader,
            &clean,
            &[little, big, marked.into(), clean.replace('\n', "\r").into()],
        );
    }
}

#[test]
fn another_encoding_is_read_if_it_is_declared() {
    for (reader, clean) in xml_files() {
        let declared = |name| format!("<?xml version='1.0' encoding='{name}'?>\n{clean}");
        let saved = [windows_1252(&declared("ISO-8859-1")), declared("UTF-16").into()];
        assert_same(reader, &clean, &saved);
    }
}

#[test]
fn an_encoding_that_is_not_declared_is_refused_with_the_place_and_the_fix() {
    for (reader, clean) in xml_files().into_iter().chain(tables()) {
        // A list that cannot be read is a finding.
        let (Ok(message) | Err(message)) = reader(&windows_1252(&clean));
        assert!(
            message.contains("is not UTF-8 text") && message.contains("save the file as"),
            "{message}"
        );
    }
    let message = readers::questionnaire(&windows_1252(NATIVE)).unwrap_err();
    assert!(message.starts_with("form:3:17: ") && message.contains("encoding=\"windows-1252\""));
}

#[test]
fn prefixes_comments_and_cdata_change_nothing() {
    for (reader, clean) in xml_files() {
        let escaped = |found: &Captures<'_>| found[1].replace('&', "&amp;").replace('<', "&lt;");
        let plain =
            Regex::new(r"<!\[CDATA\[(.*?)]]>").unwrap().replace_all(&clean, escaped).into_owned();
        let prefixed = replaced(&clean, r"<(/?)(?:\w+:)?(?=\w)", "<${1}ns0:");
        let commented = replaced(&plain, ">(?=\\w)(.)", "><!-- <a> & -->$1<?pi ?><!---->");
        let quoted = replaced(&plain, r">([^<&\s][^<&]*)<", "><![CDATA[$1]]><");
        let typed = format!("<!DOCTYPE a SYSTEM 'absent.dtd'>\n<!-- note -->{clean}<!-- end -->\n");
        assert_same(reader, &clean, &[prefixed, commented, quoted, typed].map(String::into_bytes));
    }
}

#[test]
fn a_table_may_have_another_separator_a_title_and_empty_rows() {
    for (reader, clean) in tables() {
        let saved = [
            clean.replace(',', ";").replace("; ", ", "),
            clean.replace(',', "\t").replace("\t ", ", "),
            format!("sep=,\n{clean}"),
            format!("Our study,,\n\n# Exported in May\n{}", clean.replace('\n', "\n,,,\n\n")),
        ];
        assert_same(reader, &clean, &saved.map(String::into_bytes));
    }
}

#[test]
fn a_dictionary_may_have_either_header() {
    let download = "Variable / Field Name,Form Name,Field Type,Field Label,\"Choices, Calculations, OR Slider Labels\",\
        Text Validation Type OR Show Slider Number,Text Validation Min,Text Validation Max,\
        Branching Logic (Show field only if...),Required Field?,Field Annotation";
    let clean = samples::dictionary();
    assert_same(readers::questionnaire, &clean, &[clean.replace(redcap::HEADER, download).into()]);
}

#[test]
fn rows_of_units_and_totals_are_no_respondents() {
    let with_margins = |clean: &str, units, totals| {
        format!("{}{totals}\n\n", clean.replacen('\n', &format!("\n{units}\n"), 1)).into_bytes()
    };
    let data =
        with_margins(DATA, ",-,years,,(EUR),,km", "Total,6,79,,1244.75,,12\nMean,2,26.3,,,,6");
    assert_eq!(readers::data(&data).unwrap(), "5 rows: 2 ភ្នំ");
    assert_same(readers::pilot, DATA, std::slice::from_ref(&data));
    let notes = readers::audited(&read(NATIVE), &data).unwrap().notes.join("; ");
    assert!(notes.contains("units") && notes.contains("the row `Mean` at the end"), "{notes}");
    let sample = with_margins(SAMPLE, ",,EUR,,,-", "Total,6,1252.25,,,1502.55");
    assert_same(readers::sample_file, SAMPLE, &[sample]);
}

#[test]
fn totals_are_found_at_the_end_of_a_file_of_any_length() {
    for rows in [8_000, 8_700, 11_000] {
        let long = DATA.to_owned() + &"1,1,30,sí,1.5,2021-03-24,5\n".repeat(rows) + "TOTAL,1,2";
        assert_eq!(readers::data(long.as_bytes()).unwrap(), format!("{} rows: 2 ភ្នំ", rows + 5));
    }
}

#[test]
fn an_answer_that_only_looks_like_a_margin_is_judged() {
    let rows = |items: &str, data: &str| {
        let form = read(format!(
            "<questionnaire>{items}<question name='n' type='integer'/></questionnaire>"
        ));
        readers::audited(&form, data.as_bytes()).unwrap().rows
    };
    let coded =
        "<question name='a' type='single'><choice code='kg'/><choice code='total'/></question>";
    assert_eq!(rows(coded, "a,n\nkg,\nkg,1\ntotal,2"), 3);
    assert_eq!(rows("<question name='a' type='text'/>", "a,n\nShell,1\nTotal,1"), 2);
    assert_eq!(rows("", "n\nthirty\n1\ntotal"), 3);
}

#[test]
fn a_second_row_of_headers_with_the_wordings_is_passed_over() {
    let data = DATA.replacen('\n', "\nID,Wave,Quel âge ?,年齢は？,Pay,Seen,Km\n", 1);
    assert_eq!(readers::data(data.as_bytes()).unwrap(), "5 rows: 2 ភ្នំ");
}

#[test]
fn a_sample_file_may_have_decimal_commas_and_other_spellings_of_dates() {
    let commas = SAMPLE.replace(',', ";").replace('.', ",").replace("1500,5", "1.500,5");
    let grouped = SAMPLE.replace("1234.5", "\"1,234.5\"").replace("1500.5", "\"1,500.5\"");
    let day_first = replaced(SAMPLE, r"(\d{4})-(\d\d)-(\d\d)", "$3/$2/$1");
    assert_same(
        readers::sample_file,
        SAMPLE,
        &[commas, grouped, day_first].map(String::into_bytes),
    );
    assert!(readers::sample_file(SAMPLE.as_bytes()).unwrap().contains(",south,0.80\n"));
    let unclear = readers::sample_file(b"seen\n03/04/2020\n").unwrap_err();
    assert!(unclear.contains("file.csv:2:1: `03/04/2020` is not a date such as"), "{unclear}");
    let titled = readers::sample_file(b"Our sample\nwave\n1\n").unwrap_err();
    assert!(titled.contains("this line stands above the header"), "{titled}");
}
