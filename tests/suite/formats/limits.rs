//! Past a limit of `docs/limits.md` a file is refused, and inside the limits the commands work.

use std::io::{Cursor, Read, Write};

use routeproof::{Settings, Severity, Survey};

use super::samples::{XLS_CELLS, xls};
use super::{ddi, limesurvey, redcap};
use crate::audit::{Folder, native};
use crate::odk::{workbook, xform_text};

const NUMBER: &str = "<question name='n' type='integer' min='0' max='9'/>";

fn holding(form: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with(&[]);
    std::fs::write(folder.path("form"), form).unwrap();
    folder
}

#[track_caller]
fn assert_stops(folder: &Folder, arguments: &str, words: &str) {
    let (status, _, errors) = folder.run(arguments);
    assert!(
        status == 2 && errors.contains("over the limit: ") && errors.contains(words),
        "{status} {errors}"
    );
}

#[track_caller]
fn assert_refused(form: impl AsRef<[u8]>, words: &str) {
    assert_stops(&holding(form), "check form", words);
}

#[track_caller]
fn assert_works(form: impl AsRef<[u8]>, commands: &[&str]) {
    let folder = holding(form);
    for command in commands {
        let (status, out, errors) = folder.run(&format!("{command} form"));
        assert_eq!(status, 0, "{command}: {out}{errors}");
    }
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// A form of each format with a condition in which `N` is a number that was asked before.
fn conditional(condition: &str) -> [String; 5] {
    let with = |name| condition.replace('N', name);
    let binds =
        format!("<bind nodeset='n' type='int'/><bind nodeset='x' relevant='{}'/>", with("../n"));
    [
        native(&format!("{NUMBER}<statement if='{}'/>", with("n"))),
        xform_text("<n/><x/>", &binds, "<input ref='n'/><input ref='x'/>"),
        redcap::text(&format!("n; text; ; integer\n x; text; ; ; ; ; {}", with("[n]"))),
        ddi::text("filter", &ddi::filter("vtl", &with("n"), "")),
        limesurvey::text(&format!("qid=9; title=x; type=S; relevance={}", with("n")), "", ""),
    ]
}

#[test]
fn an_expression_nested_too_deeply_is_refused_in_every_format() {
    let ladder = (0..30).fold("N".to_owned(), |inner, _| format!("({inner}){}", " + 1".repeat(30)));
    for deep in [
        "(".repeat(50_000),
        "-".repeat(50_000),
        "abs(".repeat(50_000),
        "N + ".repeat(50_000),
        ladder,
    ] {
        for form in conditional(&format!("{deep} > 1")) {
            assert_refused(form, "nested more than 500 deep");
        }
    }
    assert_stops(
        &holding(native(NUMBER)),
        &format!("check form --where {}", "(".repeat(600)),
        "500 deep",
    );
}

#[test]
fn an_expression_just_inside_the_limit_works_in_every_format() {
    for deep in ["N + ".repeat(490) + "1", "abs(".repeat(490) + "N" + &")".repeat(490)] {
        for form in conditional(&format!("{deep} > 1")) {
            assert_works(form, &["check", "generate -n 2"]);
        }
    }
}

#[test]
fn a_flat_chain_of_alternatives_has_no_depth() {
    for form in conditional(&("N > 1 or ".repeat(20_000) + "N > 2")) {
        assert_works(form, &["generate -n 2"]);
    }
}

#[test]
fn a_long_sum_in_limesurvey_is_modelled() {
    let [.., survey] = conditional(&format!("{}1 > 40", "N + ".repeat(40)));
    let form = super::read(survey);
    assert_eq!(super::findings(&form), "");
    assert!(super::answer(&form, "n=1").asked("x") && !super::answer(&form, "n=0").asked("x"));
}

#[test]
fn nesting_is_limited_in_xml_in_workbooks_and_among_ddi_constructs() {
    let sections = |depth| {
        native(&format!("{}{NUMBER}{}", "<section>".repeat(depth), "</section>".repeat(depth)))
    };
    assert_works(sections(198), &["check", "generate -n 2", "plan", "stats"]);
    assert_refused(sections(199), "nested more than 200 deep");
    let groups = each(1_000, |n| format!("\nbegin_group|g{n}"));
    assert_refused(workbook(&format!("# survey\ntype|name{groups}")), "nested more than 200 deep");
    let sequences = each(1_000, |n| ddi::sequence(&format!("s{n}"), &format!("s{}", n + 1)));
    assert_refused(ddi::text("s0", &sequences), "nested more than 200 deep");
}

fn chain(length: usize, step: &str) -> String {
    let step = |n: usize| step.replace('C', &format!("c{}", n + 1));
    let items = each(length, |n| format!("<compute name='c{n}' value='{}'/>", step(n)));
    format!(
        "<questionnaire evaluation='live'><statement if='c0 != 3'/>{items}
         <compute name='c{length}' value='n'/>{NUMBER}</questionnaire>"
    )
}

#[test]
fn calculations_may_read_each_other_in_a_long_chain_but_not_without_end() {
    assert_works(chain(23_990, "C + 1"), &["generate -n 2"]);
    let deep = format!("C{}", " + 1".repeat(400));
    assert_works(chain(296, &deep), &["generate -n 2"]);
    assert_refused(chain(298, &deep), "chain of calculations");
    assert_refused(chain(30_000, "C"), "chain of calculations");
    let rounds = |item: String| {
        native(&format!(
            "<compute name='t' value='0'/><loop name='l' count='999' max='999'>{item}</loop>"
        ))
    };
    assert_refused(
        rounds(format!("<set name='t' value='{}'/>", deep.replace('C', "t"))),
        "chain of calculations",
    );
    let earlier = deep.replace('C', "c[index(l) - 1]");
    assert_refused(
        rounds(format!("<compute name='c' value='{earlier}'/>")),
        "chain of calculations",
    );
}

#[test]
fn loops_whose_rows_multiply_without_end_are_refused() {
    let nested = |depth, how: &str| {
        let loops = each(depth, |n| format!("<loop name='l{n}' {how}>"));
        native(&format!(
            "<compute name='k' value='10 * 100'/>{loops}{NUMBER}{}",
            "</loop>".repeat(depth)
        ))
    };
    assert_refused(nested(3, "at-will='true' max='1000'"), "more than 500000 items");
    assert_refused(nested(3, "count='k' max='none'"), "more than 500000 items");
    assert_refused(nested(40, "at-will='true'"), "more than 500000 items");
    let folder = holding(nested(3, "at-will='true'"));
    let rows = each(3, |n| format!("<loop name='l{n}' max='1000'/>"));
    std::fs::write(folder.path("profile"), format!("<profile>{rows}</profile>")).unwrap();
    assert_stops(&folder, "generate form -n 1 --profile profile", "more than 500000 items");
    for (header, words) in
        [("n[999][999][999]".to_owned(), "500000 items"), (",n".repeat(1_000_000), "columns")]
    {
        std::fs::write(folder.path("data"), header + "\n1").unwrap();
        assert_stops(&folder, "audit form data", words);
    }
    let sums = format!("{}n{}>1", "sum(l,".repeat(9), ")".repeat(9));
    let rows = format!("<loop name='l' at-will='true' max='20'>{NUMBER}</loop>");
    assert_refused(native(&format!("{rows}<statement if='{sums}'/>")), "20000000 operations");
    assert_stops(
        &holding(native(&rows)),
        &format!("check form --where {sums}"),
        "20000000 operations",
    );
}

#[test]
fn references_and_grids_that_multiply_without_end_are_refused() {
    let doubling = each(60, |n| ddi::sequence(&format!("s{n}"), &format!("s{0} s{0}", n + 1)));
    assert_refused(
        ddi::text("s0", &(doubling.clone() + "<Sequence><ID>s60</ID></Sequence>")),
        "500000 items",
    );
    let long = format!(
        "<StatementItem><ID>s60</ID><DisplayText>{}x</DisplayText></StatementItem>",
        " ".repeat(1 << 20)
    );
    assert_refused(ddi::text("s0", &(doubling + &long)), "256 MB of text");
    let headings =
        each(2_000, |n| format!("\nqid=9{n}0; parent_qid=9; title=h{n}; scale_id={}", n % 2));
    let grid = limesurvey::text(&format!("qid=9; title=x; type=:{headings}"), "", "");
    assert_refused(grid, "500000 items");
}

#[test]
fn a_text_that_doubles_at_each_step_ends_as_a_blank() {
    let steps = each(60, |n| format!("<compute name='c{}' value='concat(c{n}, c{n})'/>", n + 1));
    let form = super::read(native(&format!("<compute name='c0' value='\"x\"'/>{steps}")));
    let interview = super::answer(&form, "");
    assert_eq!([16, 17].map(|n| interview.value(&format!("c{n}")).len()), [1 << 16, 0]);
}

#[test]
fn a_pattern_that_is_too_long_or_too_large_is_a_finding() {
    for pattern in ["a".repeat(50_001), "((a{999}){999}){999}".to_owned(), "(".repeat(9_999)] {
        let form = super::read(native(&format!("<statement if='matches(\"\", \"{pattern}\")'/>")));
        assert!(super::findings(&form).starts_with("Error broken-expression"));
    }
}

#[test]
fn a_file_with_too_many_bytes_or_tags_is_refused() {
    let folder = holding("");
    std::fs::File::create(folder.path("form")).unwrap().set_len(257 << 20).unwrap();
    assert_stops(&folder, "check form", "more than 256 MB");
    assert_refused("<".repeat(10_000_001), "more than 10000000 tags");
}

/// A workbook of one question, whose shared texts are edited.
fn edited(edit: impl Fn(String, &mut dyn Write)) -> Vec<u8> {
    let mut old =
        zip::ZipArchive::new(Cursor::new(workbook("# survey\ntype|name\ntext|a"))).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for nth in 0..old.len() {
        let (mut part, mut text) = (old.by_index(nth).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        new.start_file(part.name().unwrap(), options).unwrap();
        if text.contains("<sst") {
            edit(text, &mut new)
        } else {
            new.write_all(text.as_bytes()).unwrap()
        }
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_that_unpacks_to_too_much_is_refused_whatever_size_it_states() {
    let padding = vec![b' '; 1 << 20];
    let mut book = edited(|_, out| (0..257).for_each(|_| out.write_all(&padding).unwrap()));
    assert_refused(&book, "unpacks to more than 256 MB");
    let size = (257_u32 << 20).to_le_bytes();
    for at in memchr::memmem::find_iter(&book.clone(), &size) {
        book[at + 3] = 0;
    }
    let (status, _, errors) = holding(&book).run("check form");
    assert!(status == 2 && errors.contains("workbook"), "{errors}");
    let boasting = |text: String| text.replace("uniqueCount=\"", "uniqueCount=\"99999999999");
    assert_refused(edited(|text, out| out.write_all(boasting(text).as_bytes()).unwrap()), "texts");
}

#[test]
fn a_stray_cell_far_away_costs_nothing_or_is_named() {
    let with_stray = |rows: &[[&str; 2]]| {
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet();
        sheet
            .write_row_matrix(0, 0, rows.iter().copied())
            .unwrap()
            .write(1_048_575, 16_383, "x")
            .unwrap();
        book.save_to_buffer().unwrap()
    };
    let folder = holding(with_stray(&[["type", "name"], ["integer", "n"]]));
    let rows = [vec![["id", "n"]], vec![["1", "2"]; 20_000]].concat();
    std::fs::write(folder.path("data"), with_stray(&rows)).unwrap();
    assert_eq!(folder.json("audit form data")["violations"], serde_json::json!([]));
    assert_works(xls(&XLS_CELLS, u32::MAX), &["check"]);
    let stray = [&XLS_CELLS[..], &[(65_535, 65_535, "x")]].concat();
    assert_refused(xls(&stray, 2), "65536 rows and 65536 columns");
}

#[test]
fn twenty_thousand_questions_are_inside_the_limits_in_every_format() {
    const COUNT: usize = 20_000;
    let lines = |line: &str| {
        each(COUNT, |n| line.replace("@@", &(n / 2).to_string()).replace('@', &n.to_string()))
    };
    let constructs = each(COUNT, |n| ddi::question(&format!("q{n}"), "Numeric", ""));
    let forms = [
        native(&lines("<question name='q@' type='integer' if='q@@ = 1'/>")).into_bytes(),
        xform_text(
            &lines("<q@/>"),
            &lines("<bind nodeset='q@' relevant='../q@@ = 1'/>"),
            &lines("<input ref='q@'/>"),
        )
        .into(),
        workbook(&format!("# survey\ntype|name|relevant{}", lines("\ninteger|q@|${q@@} = 1"))),
        redcap::text(&lines("q@; text; ; ; ; ; [q@@] = 1\n")).into(),
        ddi::text(lines("q@-QC ").trim(), &constructs).into(),
        limesurvey::text(&lines("qid=10@; title=q@; type=N; relevance=q@@ == 1\n"), "", "").into(),
    ];
    for form in forms.map(super::read) {
        assert!(form.findings.is_empty() && form.find("q19999").is_some());
    }
}

#[test]
fn the_library_needs_little_of_its_callers_stack() {
    // Each of these calls is spelt out as several operations.
    let deep = format!("{}N{} > 1", "ceiling(2 div ".repeat(245), ")".repeat(245));
    let [_, xform, ..] = conditional(&deep);
    let work = || {
        for form in [xform, chain(5_000, "C + 1")] {
            let survey = Survey::from_bytes(form.as_bytes(), "form", &Settings::default()).unwrap();
            assert_eq!(survey.check(&Default::default()).count(Severity::Error), 0);
        }
    };
    let windows = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| windows.spawn_scoped(scope, work).unwrap().join().unwrap());
}
