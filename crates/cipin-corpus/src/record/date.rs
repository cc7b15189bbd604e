//! Dates, in the many ways that people and programs write them.

use std::fmt;

use chrono::{DateTime, Datelike, NaiveDate};

use crate::Problem;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A day, or only a month or a year. It displays as `2020-01-02`, `2020-01` or `2020`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    year: u32,
    month: Option<u32>,
    day: Option<u32>,
    /// Whether it was written as an instant, so that the time zone has decided the day.
    pub(crate) is_instant: bool,
}

/// How far the clocks are ahead of UTC, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timezone(i64);

impl Default for Timezone {
    /// China's.
    fn default() -> Self {
        Self(8 * 3600)
    }
}

impl std::str::FromStr for Timezone {
    type Err = Problem;

    /// `+08:00`, `-0500`, `UTC+8` or `UTC`.
    fn from_str(text: &str) -> Result<Self, Problem> {
        let upper = text.trim().to_uppercase();
        let offset = ["UTC", "GMT", "Z"]
            .iter()
            .find_map(|name| upper.strip_prefix(name))
            .unwrap_or(&upper);
        let digits = offset.strip_prefix(['+', '-']).unwrap_or(offset);
        let (hours, minutes) = digits
            .split_once(':')
            .or(digits.split_at_checked(2).filter(|_| digits.len() == 4))
            .unwrap_or((digits, "0"));
        match (hours.parse::<u8>(), minutes.parse::<u8>()) {
            _ if offset.is_empty() && !upper.is_empty() => Ok(Self(0)),
            (Ok(hours @ ..=14), Ok(minutes @ ..60)) => {
                let seconds = 3600 * i64::from(hours) + 60 * i64::from(minutes);
                Ok(Self(if offset.starts_with('-') {
                    -seconds
                } else {
                    seconds
                }))
            }
            _ => Err(Problem::BadTimezone(text.into())),
        }
    }
}

impl fmt::Display for Timezone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, minutes) = (if self.0 < 0 { '-' } else { '+' }, self.0.abs() / 60);
        write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

/// A run of digits in a text.
#[derive(Clone, Copy)]
struct Number<'a> {
    value: u64,
    digits: usize,
    /// The text up to the next number.
    after: &'a str,
}

fn numbers(text: &str) -> Vec<Number<'_>> {
    let digit = |c: char| {
        c.to_digit(10)
            .or(('０'..='９').contains(&c).then(|| c as u32 - '０' as u32))
    };
    let (mut numbers, mut rest) = (
        Vec::with_capacity(8),
        text.trim_start_matches(|c| digit(c).is_none()),
    );
    while !rest.is_empty() {
        let (run, later) = rest.split_at(rest.find(|c| digit(c).is_none()).unwrap_or(rest.len()));
        rest = later.trim_start_matches(|c| digit(c).is_none());
        let value = run.chars().filter_map(digit).fold(0u64, |value, digit| {
            value.saturating_mul(10).saturating_add(digit.into())
        });
        numbers.push(Number {
            value,
            digits: run.chars().count(),
            after: &later[..later.len() - rest.len()],
        });
    }
    numbers
}

impl Number<'_> {
    fn is_year(self) -> bool {
        self.digits == 4 && (1000..2200).contains(&self.value)
    }

    /// Whether the next number goes on with the same date. `unit` is the Chinese one that this number may have.
    fn is_joined(self, unit: &str) -> bool {
        matches!(self.after, "-" | "/" | "." | "_" | "－" | "／" | "．")
            || self.after.trim() == unit
    }
}

impl Date {
    /// The first date in a text. One that could be day-first or month-first is none.
    pub fn read(text: &str, zone: Timezone) -> Option<Self> {
        let text = text.trim();
        let numbers = numbers(text);
        let is_bare = text.starts_with(char::is_numeric);
        match numbers[..] {
            [number] if is_bare && number.after.is_empty() => {
                return Self::of_bare_number(number, zone);
            }
            // A table's program has made a fraction of it.
            [number, fraction]
                if is_bare
                    && number.after == "."
                    && fraction.after.is_empty()
                    && (fraction.value == 0 || number.digits > 8) =>
            {
                return Self::of_bare_number(number, zone);
            }
            _ => {}
        }
        let with_day = (0..numbers.len()).find_map(|at| Self::with_day(&numbers[at..]));
        let date = with_day
            .or_else(|| Self::with_named_month(text, &numbers))
            .unwrap_or_else(|| Self::without_day(&numbers))?;
        // Programs store times in UTC wherever they were written. Any other offset is the writer's own clock.
        let is_utc = ["Z", "UTC", "GMT", "+00"]
            .iter()
            .any(|end| text.ends_with(end))
            || ["+00:00", "+0000"]
                .iter()
                .any(|offset| text.contains(offset));
        let in_zone = || date.in_zone(&numbers, zone);
        Some(is_utc.then(in_zone).flatten().unwrap_or(date))
    }

    /// Whether a text is a date without its year, as sites show the recent ones: `昨天 08:00`, `3分钟前` or `03-05`.
    pub(crate) fn is_recent(text: &str) -> bool {
        let (text, numbers) = (text.trim(), numbers(text));
        let is_month_and_day = match numbers[..] {
            // `3-5天` and `10-15分钟` are spans.
            [month, day, ..] if month.after == "-" => {
                (month.digits, day.digits) == (2, 2) && day.after.trim().is_empty()
            }
            [month, day, ..] => month.after == "月" && day.after.starts_with('日'),
            _ => false,
        };
        is_month_and_day
            || text.ends_with('前')
            || ["刚刚", "今天", "昨天", "前天"]
                .iter()
                .any(|day| text.starts_with(day))
    }

    pub(crate) fn has_day(&self) -> bool {
        self.day.is_some()
    }

    /// The day in `zone`, at the UTC time that stands among the numbers.
    fn in_zone(self, numbers: &[Number], zone: Timezone) -> Option<Self> {
        let time = numbers.windows(2).find(|pair| pair[0].after == ":")?;
        let day = NaiveDate::from_ymd_opt(self.year as i32, self.month?, self.day?)?;
        let instant = day.and_hms_opt(
            time[0].value.try_into().ok()?,
            time[1].value.try_into().ok()?,
            0,
        )?;
        Self::of_instant(instant.and_utc().timestamp(), zone)
    }

    fn new(year: u64, month: Option<u64>, day: Option<u64>) -> Option<Self> {
        let small = |number: u64| u32::try_from(number).unwrap_or(0);
        let (year, month, day) = (small(year), month.map(small), day.map(small));
        NaiveDate::from_ymd_opt(year as i32, month.unwrap_or(1), day.unwrap_or(1))
            .filter(|_| (1000..2200).contains(&year))?;
        Some(Self {
            year,
            month,
            day,
            is_instant: false,
        })
    }

    fn of_instant(seconds: i64, zone: Timezone) -> Option<Self> {
        let local = DateTime::from_timestamp(seconds + zone.0, 0)?;
        Some(Self {
            is_instant: true,
            ..Self::new(
                local.year() as u64,
                Some(local.month().into()),
                Some(local.day().into()),
            )?
        })
    }

    /// `20200102`, perhaps with a time after it.
    fn of_digits(Number { value, digits, .. }: Number) -> Option<Self> {
        let date = value / 10u64.pow(digits as u32 - 8);
        Self::new(date / 10_000, Some(date / 100 % 100), Some(date % 100))
    }

    fn of_bare_number(number: Number, zone: Timezone) -> Option<Self> {
        let Number { value, digits, .. } = number;
        match digits {
            4 => Self::new(value, None, None),
            // 200102 may as well be the second of January 2020.
            6 if (1..=12).contains(&(value / 100 % 100)) => None,
            6 => Self::new(value / 100, Some(value % 100), None).filter(|date| date.year >= 1900),
            8 | 12 | 14 | 17 => Self::of_digits(number),
            // As a Unix time, 2020010215 would be in 2034.
            10 if value >= 2_000_000_000 => Self::of_digits(number),
            9 => Self::of_instant(value as i64, zone),
            10 | 13 | 16 | 19 => {
                Self::of_instant((value / 10u64.pow(digits as u32 - 10)) as i64, zone)
            }
            _ => None,
        }
    }

    /// `Some` if the numbers begin with the shape of a whole date, which may still be no date.
    fn with_day(numbers: &[Number]) -> Option<Option<Self>> {
        match *numbers {
            [year, month, day, ..]
                if year.is_year()
                    && year.is_joined("年")
                    && month.is_joined("月")
                    && month.digits <= 2
                    && day.digits <= 2 =>
            {
                Some(Self::new(year.value, Some(month.value), Some(day.value)))
            }
            [a, b, year, ..]
                if year.is_year()
                    && a.is_joined("月")
                    && b.after == a.after
                    && a.digits <= 2
                    && b.digits <= 2 =>
            {
                let (month, day) = (a.value.min(b.value), a.value.max(b.value));
                Some(
                    Self::new(year.value, Some(month), Some(day))
                        .filter(|_| day > 12 || day == month),
                )
            }
            [number, ..] if matches!(number.digits, 8 | 12 | 14) => Self::of_digits(number)
                .filter(|date| date.year >= 1900)
                .map(Some),
            _ => None,
        }
    }

    /// As in `Tue Dec 01 14:13:09 +0800 2020`.
    fn with_named_month(text: &str, numbers: &[Number]) -> Option<Option<Self>> {
        let month_of = |word: &str| {
            MONTHS
                .iter()
                .position(|month| word.len() >= 3 && month.starts_with(&word.to_ascii_lowercase()))
        };
        let month = text
            .split(|c: char| !c.is_ascii_alphabetic())
            .find_map(month_of)? as u64
            + 1;
        let year = numbers.iter().rfind(|number| number.is_year())?;
        let day = numbers
            .iter()
            .find(|number| number.digits <= 2)
            .filter(|number| !number.after.starts_with(':'));
        Some(Self::new(year.value, Some(month), day.map(|day| day.value)))
    }

    fn without_day(numbers: &[Number]) -> Option<Self> {
        let at = numbers.iter().position(|number| number.is_year())?;
        match numbers[at..] {
            // A spreadsheet stores 2020.10 as 2020.1.
            [year, month] if year.after == "." && (month.digits, month.value) == (1, 1) => None,
            // These are a span of years, and a day that has run into its hour.
            [_, month, ..] if month.after.starts_with(['学', '年', '赛', '财']) => None,
            [_, month, _, ..] if month.is_joined("-") => None,
            [year, month, ..]
                if year.is_joined("年")
                    && month.digits <= 2
                    && !month.after.starts_with(['期', '季', '号']) =>
            {
                Self::new(year.value, Some(month.value), None)
            }
            [year, ..] if numbers.len() == 1 || year.after.starts_with('年') => {
                Self::new(year.value, None, None)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.year)?;
        self.month
            .into_iter()
            .chain(self.day)
            .try_for_each(|part| write!(f, "-{part:02}"))
    }
}

/// How well a column's name suits the day on which a text was written. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DateName {
    Usual,
    EndsInUsual,
    /// It is about something else, such as when the text was fetched or its writer joined.
    Secondary,
}

impl DateName {
    pub fn of(name: &str) -> Option<Self> {
        const USUAL: [&str; 9] = [
            "date",
            "time",
            "timestamp",
            "createdat",
            "publishedat",
            "postedat",
            "日期",
            "时间",
            "時間",
        ];
        const SECONDARY: [&str; 16] = [
            "crawl", "scrap", "update", "modif", "user", "birth", "爬取", "抓取", "采集", "更新",
            "注册", "出生", "上映", "上市", "视频", "video",
        ];
        let name = name.to_lowercase().replace(['_', ' ', '-'], "");
        let usual = USUAL.into_iter().find(|usual| name.ends_with(usual))?;
        Some(match name == usual {
            true => Self::Usual,
            false if SECONDARY.iter().any(|word| name.contains(word)) => Self::Secondary,
            false => Self::EndsInUsual,
        })
    }
}

#[test]
fn dates_are_read_as_they_were_meant() {
    let days = [
        "2020-01-02",
        "2020/1/2",
        "20200102",
        "2020年1月2日",
        "２０２０年０１月０２日",
        "2020.1.2 23:59",
        "2020-01-02T03:04:05+08:00",
        "2020-01-01T16:00:00.000Z",
        "2020-01-01 16:00:00.000+00:00",
        "Wed Jan 01 20:19:24 +0000 2020",
        "2020-01-02T23:00:00-05:00",
        "发布于 2020年 1月 2日 08:00 来源：2019网",
        "20200102-01-03",
        "20200102235959",
        "1577894400",
        "1577980799.5",
        "1577894400000",
        "20200102.0",
        "Thu Jan 02 14:13:09 +0800 2020",
        "2 January 2020",
        "Jan 2, 2020",
    ];
    let others = [
        ("2020-01", "2020-01"),
        ("2020年12月", "2020-12"),
        ("202001", "2020-01"),
        ("March 2020", "2020-03"),
        ("2020", "2020"),
        ("2020.0", "2020"),
        ("2020年第3期", "2020"),
        ("2020年报", "2020"),
        ("13/1/2020", "2020-01-13"),
        ("1/13/2020", "2020-01-13"),
        ("5/5/2020", "2020-05-05"),
    ];
    let read = |text| Date::read(text, Timezone::default()).map(|date| date.to_string());
    for (text, date) in days
        .map(|text| (text, "2020-01-02"))
        .into_iter()
        .chain(others)
    {
        assert_eq!(read(text).as_deref(), Some(date), "{text}");
    }
    for text in [
        "",
        "1/2/2020",
        "2020-02-30",
        "2020-13",
        "200102",
        "2020.1",
        "2010-11学年",
        "2020-01-0215:04",
        "03-12",
        "今天 11:43",
        "302.308",
        "1302.308",
        "12345",
        "99999999999999999999999",
        "0",
    ] {
        assert_eq!(read(text), None, "{text}");
    }
    assert_eq!(
        Date::read("1577894400", "UTC".parse().unwrap())
            .unwrap()
            .to_string(),
        "2020-01-01"
    );
    assert_eq!(
        ["-0530", "utc+8"].map(|zone| zone.parse::<Timezone>().unwrap().to_string()),
        ["-05:30", "+08:00"]
    );
}
