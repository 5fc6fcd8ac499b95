//! Dates as days since 1970-01-01, with the time of day as a fraction.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp, tz::Offset};

/// Excel's number for 1970-01-01.
pub const EXCEL_EPOCH: f64 = 25_569.0;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// `None` for an unanswered value, or one outside the years -9999 to 9999.
pub fn to_civil(days: f64) -> Option<DateTime> {
    let milliseconds = (days * MILLISECONDS_A_DAY).round();
    let moment =
        Timestamp::from_millisecond(milliseconds.is_finite().then_some(milliseconds as i64)?);
    Some(Offset::UTC.to_datetime(moment.ok()?))
}

pub fn from_civil(moment: impl Into<DateTime>) -> f64 {
    days_in(moment.into().duration_since(EPOCH))
}

fn days_in(duration: SignedDuration) -> f64 {
    duration.as_millis() as f64 / MILLISECONDS_A_DAY
}

/// NaN if there is no such day.
pub fn from_parts(year: f64, month: f64, day: f64) -> f64 {
    let whole = [year, month, day].iter().all(|part| part.fract() == 0.0);
    let date = Date::new(year as i16, month as i8, day as i8).ok().filter(|_| whole);
    date.map_or(f64::NAN, from_civil)
}

/// Reads an ISO date, with or without a time. A time with an offset is moved to UTC.
pub fn parse(text: &str) -> Option<f64> {
    let text = text.trim();
    if text.len() < "2000-01-01".len() || text.as_bytes()[4] != b'-' {
        return None;
    }
    let civil = text.parse::<DateTime>().ok().filter(|_| text.len() <= "2000-01-01T00:00".len());
    let moment = civil.or_else(|| Some(Offset::UTC.to_datetime(text.parse::<Timestamp>().ok()?)));
    moment.or_else(|| text.parse().ok()).map(from_civil)
}

/// Reads a time of day such as `14:30:00.000Z`, as the clock showed it.
pub fn parse_time(text: &str) -> Option<f64> {
    let time: Time = text.trim().trim_end_matches('Z').parse().ok()?;
    Some(days_in(time.duration_since(Time::midnight())))
}

fn write_digits(number: i32, width: u32, out: &mut String) {
    for place in (0..width).rev() {
        out.push(char::from(b'0' + (number.abs() / 10_i32.pow(place) % 10) as u8));
    }
}

pub fn write_date(days: f64, out: &mut String) {
    let Some(date) = to_civil(days) else { return };
    write_digits(date.year().into(), 4, out);
    for part in [date.month(), date.day()] {
        out.push('-');
        write_digits(part.into(), 2, out);
    }
}

pub fn write_time(days: f64, out: &mut String) {
    let Some(time) = to_civil(days) else { return };
    for (part, separator) in [(time.hour(), ':'), (time.minute(), ':'), (time.second(), '.')] {
        write_digits(part.into(), 2, out);
        out.push(separator);
    }
    write_digits(time.millisecond().into(), 3, out);
    out.push('Z');
}

pub fn write_date_time(days: f64, out: &mut String) {
    write_date(days, out);
    out.push('T');
    write_time(days, out);
}

pub fn format_date(days: f64) -> String {
    let mut text = String::new();
    write_date(days, &mut text);
    text
}

/// Completed months from one date to another, negative if the second is earlier.
pub fn months_between(from: f64, to: f64) -> f64 {
    if to < from {
        return 0.0 - months_between(to, from);
    }
    let (Some(from), Some(to)) = (to_civil(from), to_civil(to)) else { return f64::NAN };
    let months = |date: DateTime| i32::from(date.year()) * 12 + i32::from(date.month());
    f64::from(months(to) - months(from) - i32::from(to.day() < from.day()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_and_times_read_back_as_written() {
        assert_eq!(parse("2020-06-15"), Some(18_428.0));
        assert_eq!(parse("2020-06-15T14:00:00.000+02:00"), Some(18_428.5));
        assert_eq!(parse_time("06:00:00.000Z"), Some(0.25));
        assert_eq!(parse("20200615"), None);
        let mut text = String::new();
        write_date_time(-0.25, &mut text);
        assert_eq!(text, "1969-12-31T18:00:00.000Z");
    }

    #[test]
    fn a_month_is_complete_on_the_same_day_of_the_next() {
        let months = |from, to| months_between(parse(from).unwrap(), parse(to).unwrap());
        assert_eq!(months("2000-03-15", "2018-03-14"), 215.0);
        assert_eq!(months("2000-03-15", "2018-03-15"), 216.0);
        assert_eq!(months("2000-05-15", "2000-03-16"), -1.0);
    }
}
