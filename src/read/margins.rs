//! The rows of units and of totals that people add to a table, and that are no respondents.

const TOTALS: &str = "total totals grand sum mean average count totaux général moyenne totales \
    totale summe gesamt gesamtergebnis insgesamt totaal итого всего 合計 合计 总计";
const UNITS: &str = "unit units year years yr yrs month months week weeks day days hour hours h \
    hrs minute minutes min seconds sec s kg g mg lb lbs t km m cm mm ha acres l litres liters ml \
    mmhg percent usd eur gbp dollars euros persons people number count n code text date yyyy ans \
    années mois jours años meses días jahre monate tage";

/// Whether each word of a text is one of those `listed`.
fn each_is_in(listed: &str, text: &str) -> Vec<bool> {
    let text = text.to_lowercase();
    let words =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| listed.split_whitespace().any(|listed| listed == word)).collect()
}

fn is_figure(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit()) && !text.contains(char::is_alphabetic)
}

/// Whether a row has nothing but units or dashes, one of them above a figure of the rows `below`.
pub fn is_units(row: &[String], below: &[Vec<String>]) -> bool {
    let is_unit = |text: &str| {
        let is_bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
        let is_sign = text.chars().all(|sign| "-–—%$€£#°".contains(sign));
        let has_number = text.starts_with(|first: char| first.is_ascii_digit());
        is_bracketed || is_sign || !has_number && each_is_in(UNITS, text).contains(&true)
    };
    let mut filled = row.iter().enumerate().filter(|(_, text)| !text.is_empty());
    let has_figures =
        |column: usize| below.iter().filter_map(|row| row.get(column)).any(|text| is_figure(text));
    filled.clone().all(|(_, text)| is_unit(text)) && filled.any(|(column, _)| has_figures(column))
}

pub fn is_totals_word(text: &str) -> bool {
    let words = each_is_in(TOTALS, text);
    !words.is_empty() && !words.contains(&false)
}

/// The column of a word such as "Total", if the row has nothing else but figures after it.
pub fn totals_label(row: &[String]) -> Option<usize> {
    let mut filled = row.iter().enumerate().filter(|(_, text)| !text.is_empty());
    let (column, label) = filled.next()?;

    let has_figures = filled.clone().next().is_some() && filled.all(|(_, text)| is_figure(text));
    (is_totals_word(label) && has_figures).then_some(column)
}
