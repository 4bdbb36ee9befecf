//! Dates. A date is a real: the days since 30 December 1899 in UTC, with the time as its fraction.

use crate::error::{Fault, Result};
use crate::value::Value;
use crate::vm::State;
use crate::vm::convert::FromGml;
use chrono::{
    DateTime, Datelike, FixedOffset, Local, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta,
    TimeZone, Timelike, Utc,
};

functions! {
    date_create_datetime,
    date_valid_datetime,
    date_current_datetime,
    date_set_timezone,
    date_get_timezone,
    date_date_of,
    date_time_of,
    date_is_today,
    date_inc_month,
    date_inc_year,
    date_inc_week,
    date_inc_day,
    date_inc_hour,
    date_inc_minute,
    date_inc_second,
    date_get_year,
    date_get_month,
    date_get_day,
    date_get_hour,
    date_get_minute,
    date_get_second,
    date_get_weekday,
    date_get_day_of_year,
    date_get_week,
    date_get_hour_of_year,
    date_get_minute_of_year,
    date_get_second_of_year,
    date_leap_year,
    date_days_in_year,
    date_days_in_month,
    date_date_string,
    date_time_string,
    date_datetime_string,
    date_year_span,
    date_month_span,
    date_week_span,
    date_day_span,
    date_hour_span,
    date_minute_span,
    date_second_span,
    date_compare_datetime,
    date_compare_date,
    date_compare_time,
    current_year for Getter,
    current_month for Getter,
    current_day for Getter,
    current_weekday for Getter,
    current_hour for Getter,
    current_minute for Getter,
    current_second for Getter,
}

const DAY_SECONDS: f64 = 86_400.0;
const DAY_MILLISECONDS: f64 = DAY_SECONDS * 1000.0;
const YEAR_SECONDS: f64 = DAY_SECONDS * 365.25;
/// 1 January 1970.
const UNIX_EPOCH: f64 = 25_569.0;
/// 1 January 2000, in seconds since 1970.
const VIRTUAL_START: i64 = 946_684_800;
/// Dates go this many days either way, which is well within what `chrono` can hold.
const MAX_DAYS: f64 = 10_000_000.0;

choices! {
    pub enum Zone: "`timezone_local` or `timezone_utc`" {
        Local = 0,
        Utc = 1,
    }
}

/// A date argument, to the millisecond.
#[derive(Clone, Copy)]
pub struct Date(DateTime<Utc>);

impl FromGml for Date {
    fn from_gml(value: Value, w: &mut State) -> Result<Date> {
        Date::from_days(f64::from_gml(value, w)?).ok_or_else(|| w.expected("a date", value))
    }
}

fn follows_system_zone(w: &State) -> bool {
    !w.library.uses_utc && !w.library.timer.is_virtual()
}

impl Date {
    fn from_days(days: f64) -> Option<Date> {
        // A bare time of day, as `date_time_of` gives, is on 1 January 1970.
        let since_1970 = if days.abs() < 2.0 { days } else { days - UNIX_EPOCH };
        let milliseconds = (days.abs() < MAX_DAYS).then_some(since_1970 * DAY_MILLISECONDS)?;
        DateTime::from_timestamp_millis(milliseconds.round() as i64).map(Date)
    }

    fn now(w: &mut State) -> Date {
        let elapsed = w.library.timer.read();
        let start = DateTime::UNIX_EPOCH + TimeDelta::seconds(VIRTUAL_START);
        Date(if w.library.timer.is_virtual() { start + elapsed } else { Utc::now() })
    }

    fn days(self) -> f64 {
        self.0.timestamp_millis() as f64 / DAY_MILLISECONDS + UNIX_EPOCH
    }

    /// What the calendar and the clock show in the chosen time zone.
    fn shown(self, w: &State) -> NaiveDateTime {
        if follows_system_zone(w) {
            self.0.with_timezone(&Local).naive_local()
        } else {
            self.0.naive_utc()
        }
    }

    fn seconds_from(self, other: Date) -> f64 {
        (self.0 - other.0).num_milliseconds().abs() as f64 / 1000.0
    }
}

/// The date at which the chosen time zone shows this.
fn days_when_shown(w: &State, shown: Option<NaiveDateTime>) -> Result<f64> {
    let days = shown.map(|shown| Date(shown.and_utc()).days()).filter(|days| days.abs() < MAX_DAYS);
    let (days, shown) = days.zip(shown).ok_or_else(|| Fault::new("the date is out of range"))?;
    let offset: Option<FixedOffset> = follows_system_zone(w).then(|| {
        // A time that daylight saving skips has no offset of its own.
        let own = Local.offset_from_local_datetime(&shown).earliest();
        own.unwrap_or_else(|| Local.offset_from_utc_datetime(&shown))
    });
    Ok(offset.map_or(days, |offset| Date((shown - offset).and_utc()).days()))
}

fn months_later(shown: NaiveDateTime, months: i64) -> Option<NaiveDateTime> {
    let size = Months::new(months.unsigned_abs().try_into().ok()?);
    if months < 0 { shown.checked_sub_months(size) } else { shown.checked_add_months(size) }
}

/// The date with these parts. A part that is too large carries into the next.
pub fn date_create_datetime(
    w: &State,
    year: i32,
    month: i32,
    day: i32,
    hour: i32,
    minute: i32,
    second: i32,
) -> Result<f64> {
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(i64::from);
    let rest = TimeDelta::seconds((((day - 1) * 24 + hour) * 60 + minute) * 60 + second);
    let new_year = NaiveDate::from_ymd_opt(year, 1, 1).map(NaiveDateTime::from);
    days_when_shown(
        w,
        new_year.and_then(|start| months_later(start, month - 1)?.checked_add_signed(rest)),
    )
}

/// Whether the parts name a real date and time, in 1970 or later.
pub fn date_valid_datetime(
    year: i64,
    month: i64,
    day: i64,
    hour: i64,
    minute: i64,
    second: i64,
) -> bool {
    let [year, month, day, hour, minute, second] = [year, month, day, hour, minute, second]
        .map(|part| u16::try_from(part).unwrap_or(u16::MAX).into());
    let date = NaiveDate::from_ymd_opt(year as i32, month, day);
    (1970..=9999).contains(&year)
        && date.and_then(|date| date.and_hms_opt(hour, minute, second)).is_some()
}

/// The date and time now.
pub fn date_current_datetime(w: &mut State) -> f64 {
    Date::now(w).days()
}

/// Chooses whether dates are read and made in the local time zone, as at first, or in UTC.
pub fn date_set_timezone(w: &mut State, zone: Zone) {
    w.library.uses_utc = zone == Zone::Utc;
}

/// `timezone_local` or `timezone_utc`.
pub fn date_get_timezone(w: &State) -> usize {
    (if w.library.uses_utc { Zone::Utc } else { Zone::Local }) as usize
}

/// The midnight at which the date's day began.
pub fn date_date_of(w: &State, date: Date) -> Result<f64> {
    days_when_shown(w, Some(date.shown(w).date().and_time(NaiveTime::MIN)))
}

/// The time of day without the date.
pub fn date_time_of(w: &State, date: Date) -> Result<f64> {
    let shown = DateTime::UNIX_EPOCH.date_naive().and_time(date.shown(w).time());
    Ok(days_when_shown(w, Some(shown))? - UNIX_EPOCH)
}

/// Whether the date is on today's day.
pub fn date_is_today(w: &mut State, date: Date) -> bool {
    date.shown(w).date() == Date::now(w).shown(w).date()
}

/// The date some months later. A day that the new month lacks becomes its last.
pub fn date_inc_month(w: &State, date: Date, months: i64) -> Result<f64> {
    days_when_shown(w, months_later(date.shown(w), months))
}

/// The date some years later.
pub fn date_inc_year(w: &State, date: Date, years: i64) -> Result<f64> {
    date_inc_month(w, date, years.saturating_mul(12))
}

/// The date some weeks later.
pub fn date_inc_week(date: Date, weeks: f64) -> f64 {
    date.days() + weeks * 7.0
}

/// The date some days later.
pub fn date_inc_day(date: Date, days: f64) -> f64 {
    date.days() + days
}

/// The date some hours later.
pub fn date_inc_hour(date: Date, hours: f64) -> f64 {
    date.days() + hours / 24.0
}

/// The date some minutes later.
pub fn date_inc_minute(date: Date, minutes: f64) -> f64 {
    date.days() + minutes * 60.0 / DAY_SECONDS
}

/// The date some seconds later.
pub fn date_inc_second(date: Date, seconds: f64) -> f64 {
    date.days() + seconds / DAY_SECONDS
}

/// The year.
pub fn date_get_year(w: &State, date: Date) -> i32 {
    date.shown(w).year()
}

/// The month, from 1.
pub fn date_get_month(w: &State, date: Date) -> u32 {
    date.shown(w).month()
}

/// The day of the month, from 1.
pub fn date_get_day(w: &State, date: Date) -> u32 {
    date.shown(w).day()
}

/// The hour, from 0 to 23.
pub fn date_get_hour(w: &State, date: Date) -> u32 {
    date.shown(w).hour()
}

/// The minute of the hour.
pub fn date_get_minute(w: &State, date: Date) -> u32 {
    date.shown(w).minute()
}

/// The second of the minute.
pub fn date_get_second(w: &State, date: Date) -> u32 {
    date.shown(w).second()
}

/// The day of the week, from 0 for Sunday.
pub fn date_get_weekday(w: &State, date: Date) -> u32 {
    date.shown(w).weekday().num_days_from_sunday()
}

/// The day of the year, from 1.
pub fn date_get_day_of_year(w: &State, date: Date) -> u32 {
    date.shown(w).ordinal()
}

/// The day of the year divided by 7, rounded down.
pub fn date_get_week(w: &State, date: Date) -> u32 {
    date_get_day_of_year(w, date) / 7
}

/// The whole hours since the year began.
pub fn date_get_hour_of_year(w: &State, date: Date) -> u32 {
    date_get_minute_of_year(w, date) / 60
}

/// The whole minutes since the year began.
pub fn date_get_minute_of_year(w: &State, date: Date) -> u32 {
    date_get_second_of_year(w, date) / 60
}

/// The whole seconds since the year began.
pub fn date_get_second_of_year(w: &State, date: Date) -> u32 {
    let shown = date.shown(w);
    shown.ordinal0() * DAY_SECONDS as u32 + shown.num_seconds_from_midnight()
}

/// Whether the date's year has 366 days.
pub fn date_leap_year(w: &State, date: Date) -> bool {
    date.shown(w).date().leap_year()
}

/// How many days the date's year has.
pub fn date_days_in_year(w: &State, date: Date) -> u32 {
    365 + u32::from(date_leap_year(w, date))
}

/// How many days the date's month has.
pub fn date_days_in_month(w: &State, date: Date) -> u32 {
    date.shown(w).num_days_in_month().into()
}

/// The date as `31/12/1999`.
pub fn date_date_string(w: &State, date: Date) -> String {
    date.shown(w).format("%d/%m/%Y").to_string()
}

/// The time as `23:59:59`.
pub fn date_time_string(w: &State, date: Date) -> String {
    date.shown(w).format("%H:%M:%S").to_string()
}

/// The date and time as `31/12/1999 23:59:59`.
pub fn date_datetime_string(w: &State, date: Date) -> String {
    format!("{} {}", date_date_string(w, date), date_time_string(w, date))
}

/// The years between two dates, at 365.25 days each.
pub fn date_year_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / YEAR_SECONDS
}

/// The months between two dates, at a twelfth of a year each.
pub fn date_month_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / (YEAR_SECONDS / 12.0)
}

/// The weeks between two dates.
pub fn date_week_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / (DAY_SECONDS * 7.0)
}

/// The days between two dates.
pub fn date_day_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / DAY_SECONDS
}

/// The hours between two dates.
pub fn date_hour_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / 3600.0
}

/// The minutes between two dates.
pub fn date_minute_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b) / 60.0
}

/// The seconds between two dates.
pub fn date_second_span(a: Date, b: Date) -> f64 {
    a.seconds_from(b)
}

/// -1, 0 or 1 as `a` is before, at or after `b`, to the second.
pub fn date_compare_datetime(a: Date, b: Date) -> i32 {
    a.0.timestamp().cmp(&b.0.timestamp()) as i32
}

/// As `date_compare_datetime`, by the day alone.
pub fn date_compare_date(w: &State, a: Date, b: Date) -> i32 {
    a.shown(w).date().cmp(&b.shown(w).date()) as i32
}

/// As `date_compare_datetime`, by the time of day alone.
pub fn date_compare_time(w: &State, a: Date, b: Date) -> i32 {
    let [a, b] = [a, b].map(|date| date.shown(w).num_seconds_from_midnight());
    a.cmp(&b) as i32
}

/// `date_get_year` of the present moment.
pub fn current_year(w: &mut State) -> i32 {
    let now = Date::now(w);
    date_get_year(w, now)
}

/// `date_get_month` of the present moment.
pub fn current_month(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_month(w, now)
}

/// `date_get_day` of the present moment.
pub fn current_day(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_day(w, now)
}

/// `date_get_weekday` of the present moment.
pub fn current_weekday(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_weekday(w, now)
}

/// `date_get_hour` of the present moment.
pub fn current_hour(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_hour(w, now)
}

/// `date_get_minute` of the present moment.
pub fn current_minute(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_minute(w, now)
}

/// `date_get_second` of the present moment.
pub fn current_second(w: &mut State) -> u32 {
    let now = Date::now(w);
    date_get_second(w, now)
}
