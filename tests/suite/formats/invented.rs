//! Random expressions of each language, sound or not, are read and worked out without a panic.

use std::path::Path;

use rand::RngExt;
use rand::seq::IndexedRandom;
use routeproof::read::{self, Engine, ReadOptions};

use super::fuzz::{Dice, exercise, rounds};
use super::samples::{NATIVE, XFORM};
use super::{ddi, limesurvey, redcap, try_read};

/// Each part lists words with spaces between. In a form, `_` stands for an expression.
struct Language {
    values: &'static str,
    operators: &'static str,
    functions: &'static str,
    forms: &'static [&'static str],
}

const LITERALS: &str =
    "0 1 2 -1 0.5 1000000000000000000000 '' '1' 'a' 'é' '2020-02-29' '%Y' '(' '/a+/i'";

impl Language {
    fn expression(&self, dice: &mut Dice, depth: u32) -> String {
        let pick = |words: &'static str, dice: &mut Dice| {
            *words.split_whitespace().collect::<Vec<_>>().choose(dice).unwrap()
        };
        let inner = |dice: &mut Dice| {
            let depth = dice.random_range(0..depth);
            self.expression(dice, depth)
        };
        match dice.random_range(if depth == 0 { 0..3 } else { 3..9 }) {
            0 => pick(LITERALS, dice).to_owned(),
            1 | 2 => pick(self.values, dice).to_owned(),
            3 | 4 => format!("({} {} {})", inner(dice), pick(self.operators, dice), inner(dice)),
            5 => {
                let mut parts = self.forms.choose(dice).unwrap().split('_');
                let first = parts.next().unwrap().to_owned();
                parts.fold(first, |text, part| text + &inner(dice) + part)
            }
            _ => {
                let count = *[0, 1, 1, 1, 2, 2, 2, 3, 4].choose(dice).unwrap();
                let arguments: Vec<_> = (0..count).map(|_| inner(dice)).collect();
                format!("{}({})", pick(self.functions, dice), arguments.join(", "))
            }
        }
    }

    fn fuzz(&self, form: impl Fn(&str) -> String) {
        rounds(
            30,
            |dice| self.expression(dice, 3),
            |text| try_read(form(text)).map(exercise).is_ok(),
        );
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

#[test]
fn native() {
    let language = Language {
        values: "wave âge ភ្នំ seen trip km km[1] x y true today()",
        operators: "+ - * / mod = != lt ge and or",
        functions: "floor truncate round abs min max near same number parse_date length concat \
            selected count selected_at date year month day years months days asked answered missing \
            holds own if coalesce ratio index code label any all sum join matches unknown pow sqrt \
            substr replace translate item_at round_places round_half_up format_date read_date \
            distance area geofence digest scientific matches_text de_duplicate",
        forms: &[
            "not _",
            "-_",
            "(_ in (_, _))",
            "km[_]",
            "sum(trip, _, _)",
            "cast(_, 'date')",
            "spell(_, 'time')",
        ],
    };
    language.fuzz(|text| {
        let items = format!(
            "<question name='x' type='integer' if=\"{text}\" min=\"{text}\"/>
             <compute name='y' value=\"{text}\"/><loop count=\"{text}\" max='3'/></questionnaire>"
        );
        NATIVE.replace("</questionnaire>", &items)
    });
}

#[test]
fn xpath() {
    let language = Language {
        values: ". .. /data/âge /data/one /data/many /data/day /data/row /data/row/größe ../twice \
            /data/x /data size current() now() position(..) instance('towns')/root/item/size 'towns'",
        operators: "+ - * div mod = != < >= and or |",
        functions: "string string-length normalize-space number not boolean boolean-from-string \
            int once count count-non-empty sum count-selected date date-time decimal-date-time \
            decimal-time abs floor ceiling sqrt area jr:itext relevant empty round randomize \
            selected selected-at regex contains substring-after format-date pow geofence \
            jr:choice-name count-if sum-if min-if difference-in-months substr substring digest if \
            translate join-if item-at pulldata indexed-repeat concat min max join distance coalesce \
            checklist weighted-checklist position index uuid",
        forms: &[
            "-_",
            "if(_, _, _)",
            "/data/row[_]/twice",
            "instance('towns')/root/item[_]/name",
            "/data/âge[_]",
        ],
    };
    let places = ["../größe * 2 + position(..)", ". &lt; 120", "size &lt; /data/âge", "today()"];
    let make = |dice: &mut Dice| {
        let engine = *[Engine::JavaRosa, Engine::WebForms, Engine::Enketo].choose(dice).unwrap();
        (language.expression(dice, 3), *places.choose(dice).unwrap(), engine)
    };
    rounds(40, make, |&(ref text, place, engine)| {
        let (form, options) =
            (XFORM.replace(place, &escaped(text)), ReadOptions { engine, language: None });
        read::questionnaire_from(form.as_bytes(), Path::new("form"), &options).map(exercise).is_ok()
    });
}

#[test]
fn redcap_logic() {
    let language = Language {
        values: "[n] [one] [many(1)] [many] [day] [y] [e][n] [n][2] [event-name] [] NaN 'today' 'd' true",
        operators: "+ - * / ^ = <> < >= and or",
        functions: "if datediff round roundup rounddown sqrt abs min max mean sum isnumber contains \
            not_contain length concat upper year mod isblankormissingcode",
        forms: &["!_", "-_", "if(_, _, _)", "datediff(_, _, 'y')"],
    };
    language.fuzz(|text| {
        redcap::text(&format!(
            "{}\n y; calc; {text}\n x; text; ; number; {text}; ; {text}",
            redcap::FIELDS
        ))
    });
}

#[test]
fn limesurvey_script() {
    let language = Language {
        values: "gate n hid hid.NAOK list list.shown list.value many_a that.many self this x 1X7X2 TOKEN:A '>'",
        operators: "+ - * / == != < >= and || =",
        functions: "if is_empty is_numeric count countif countifop sum min max join abs strlen \
            floatval intval round floor ceil pow pi rand regexMatch strtolower sqrt",
        forms: &["!_", "-_", "if(_, _, _)", "_ + _ + _"],
    };
    language.fuzz(|text| {
        let attributes = format!(
            "attribute=em_validation_q; value={text}\nattribute=min_num_value_n; value={text}"
        );
        limesurvey::text(&format!("qid=9; title=x; type=N; relevance={text}"), &attributes, "")
    });
}

#[test]
fn ddi_commands() {
    let language = Language {
        values: "{a} {n} a n age x null true ¤n¤ $a$ integer string date",
        operators: "+ - * / = <> < >= and or xor || div",
        functions: "isnull nvl cast between substr substring length trim replace round trunc ceil \
            power mod current_date sum count min first_value number string concat contains xs:date",
        forms: &["not _", "-_", "(if _ then _ else _)", "(_ in {_, _})", "cast(_, date)"],
    };
    for name in ["vtl", "xpath", "other"] {
        language.fuzz(|text| ddi::text("filter", &ddi::filter(name, text, "")));
    }
}
