//! Dates and times as spreadsheets and exports spell them. A time is taken as the clock showed it.

use crate::model::calendar::{self, EXCEL_EPOCH};

/// A year of two digits lies at most so many years ahead.
const MOST_YEARS_AHEAD: f64 = 5.0;
/// How the months start in English, French, Spanish, Portuguese and German.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz"],
    &["apr", "avr", "abr"],
    &["may", "mai"],
    &["jun", "juin"],
    &["jul", "juil"],
    &["aug", "aoû", "ago"],
    &["sep", "set"],
    &["oct", "okt", "out"],
    &["nov"],
    &["dec", "déc", "dic", "dez"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Takes a time of day out of a text, with any offset after it, and gives it and the rest.
pub fn split_time(text: &str) -> Option<(Option<f64>, String)> {
    let Some(colon) = text.find(':') else { return Some((None, text.to_owned())) };
    let before = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
    let clock = &text[before.len()..];
    let after = clock
        .trim_start_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, ':' | '.'));
    let parts: Option<Vec<f64>> =
        clock[..clock.len() - after.len()].split(':').map(|part| part.parse().ok()).collect();
    let (hour, minute, second) = match parts?[..] {
        [hour, minute] => (hour, minute, 0.0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let after = after.trim_start().to_lowercase().replace('.', "");
    let hour = match after.get(..2) {
        Some("am") if hour <= 12.0 => hour % 12.0,
        Some("pm") if hour <= 12.0 => hour % 12.0 + 12.0,
        _ => hour,
    };
    // Only a year can follow, as in `Fri Mar 23 04:45:49 UTC 2018`.
    let year = after
        .rsplit(' ')
        .next()
        .filter(|last| last.len() == 4 && last.bytes().all(|byte| byte.is_ascii_digit()));
    let rest =
        format!("{} {}", before.strip_suffix('T').unwrap_or(before), year.unwrap_or_default());
    (hour < 24.0 && minute < 60.0 && second < 61.0)
        .then(|| (Some((hour * 3600.0 + minute * 60.0 + second) / 86_400.0), rest))
}

/// What a text is if the day comes first, and if the month does. Most are the same either way.
pub fn dates_spelt(text: &str, today: f64) -> [Option<f64>; 2] {
    let Some((time, date)) = split_time(text) else { return [None; 2] };
    let (mut numbers, mut month) = (Vec::new(), None);
    for word in date.to_lowercase().split(|letter: char| !letter.is_alphanumeric()) {
        let digits = word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
        if let Ok(number) = digits.parse::<u32>() {
            numbers.push((f64::from(number), digits.len()));
        } else if let Some(nth) =
            MONTHS.iter().position(|starts| starts.iter().any(|start| word.starts_with(start)))
        {
            month = Some(nth as f64 + 1.0);
        } else if word.contains(|letter: char| letter.is_ascii_digit()) {
            return [None; 2];
        }
    }
    let this_year = 1970.0 + today / 365.25;
    let day = |(year, digits): (f64, usize), month, day| match digits {
        4 => calendar::from_parts(year, month, day),
        2 => calendar::from_parts(
            year + if 2000.0 + year <= this_year + MOST_YEARS_AHEAD { 2000.0 } else { 1900.0 },
            month,
            day,
        ),
        _ => f64::NAN,
    };
    let days = match (&numbers[..], month) {
        (&[year @ (_, 4), (nth, _)], Some(month)) | (&[(nth, _), year], Some(month)) => {
            [day(year, month, nth); 2]
        }
        (&[year @ (_, 4), (month, _), (nth, _)], None) => [day(year, month, nth); 2],
        (&[(first, _), (second, _), year], None) => {
            [day(year, second, first), day(year, first, second)]
        }
        (&[(all, 8)], None) => {
            [day(((all / 1e4).floor(), 4), (all / 100.0).floor() % 100.0, all % 100.0); 2]
        }
        (&[(_, 5)] | &[(_, 5), _], None) => [crate::model::parse_number(&date) - EXCEL_EPOCH; 2],
        _ => [f64::NAN; 2],
    };
    days.map(|day| Some(day + time.unwrap_or(0.0)).filter(|day| !day.is_nan()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> [String; 2] {
        dates_spelt(text, calendar::from_parts(2030.0, 1.0, 1.0)).map(|day| {
            let mut spelt = String::new();
            day.into_iter().for_each(|day| calendar::write_date_time(day, &mut spelt));
            spelt.chars().take(16).collect()
        })
    }

    #[test]
    fn every_common_spelling_of_one_moment_reads_the_same() {
        for text in [
            "2018-03-04T16:45:00.000+02:00",
            "2018-03-04 16:45",
            "2018/3/4 4:45:00 PM",
            "Mar 4, 2018 4:45:00 PM",
            "Sun Mar 04 16:45:00 UTC 2018",
            "4-Mar-18 16:45",
            "4 mars 2018 16:45",
            "43163.69792",
        ] {
            assert_eq!(read(text), ["2018-03-04T16:45"; 2], "{text}");
        }
        assert_eq!(read("20180304"), ["2018-03-04T00:00"; 2]);
    }

    #[test]
    fn a_day_and_a_month_in_digits_are_read_both_ways() {
        assert_eq!(read("03/04/2020"), ["2020-04-03T00:00", "2020-03-04T00:00"]);
        assert_eq!(read("23.4.61"), ["1961-04-23T00:00", ""]);
    }

    #[test]
    fn what_is_no_date_is_not_made_one() {
        for text in ["2020-02-30", "2020", "soon", "31/31/2020", "2020-01-01 25:00", "-9", "3/2020"]
        {
            assert_eq!(read(text), ["", ""], "{text}");
        }
    }
}
