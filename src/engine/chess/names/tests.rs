//! These tests check how names are matched, grouped into people, compared for likeness and renamed.

use super::*;
use crate::chess::FideId;

fn query(text: &str) -> NameQuery {
    NameQuery::new(text).unwrap()
}

#[test]
fn a_player_is_found_however_the_name_is_written() {
    let cases = [
        (
            "Ann Alder",
            "Alder, Ann|Alder,A|alder a.|ANN ALDER|A. Alder|AnnAlder|Alder, Ann Beth|Alder,An|GM Ann Alder|Ann Alder (ENG)",
            "Alder|Alder, Anna|Alder, B|Ann|Ann, B|Alder, Beth A|Alder,Ar",
        ),
        ("Anatoly Alder", "Alder,An|Alder,Ana|Alder, Anat|Alder,Anatol|Alder,AB", "Alder,Al|Alder,Anton"),
        ("Alder,Hi", "Alder, Hilda|Hilda Alder|Alder,H|Alder,Hil", "Alder,Ha"),
        ("Daniela Alder", "Alder,Dan", "Alder,Daniel|Alder, Daniele"),
        (
            "Alder",
            "Alder|Alder, Ann|Ann Alder|Alder Birch, Cy|Al Der, Ann",
            "Alderson, Ann|Birch, Alder|alder_77|the-alder",
        ),
        ("Alder, A.", "Alder, Ann|Alder,A|Ann Alder", "Alder, Bo|Birch, A"),
        ("Ann B. Alder", "Alder, Ann|Alder, Ann Beth|Alder, A B|Alder,AB", "Alder, Ann Cleo|Alder, Beth"),
        ("Martin, Thomas", "Martin,T|Thomas Martin", "Thomas, M|Thomas, Martin"),
        ("Rene Lefevre", "Lefèvre, René|Lefe\u{300}vre, Rene\u{301}", "Lefebvre, René"),
        ("Jörg Grünbach", "Gruenbach, Joerg|Grunbach, Jorg|Grünbach,J|Gruenbach,Joe", "Grinbach, Jörg"),
        ("Joerg Gruenbach", "Grünbach, Jörg|Grunbach, Jorg", "Gruenbach, Jens"),
        ("Bär", "Baer, Bo|Bar, Bo", "Bauer, Bo"),
        ("Xue", "Xue, Li", "Xu, Li"),
        ("Łoś O’Hara", "OHara, Los|O'Hara, L", "Hara, Los"),
        ("Alder-Birch", "Alder Birch, Cy|Cy Alder-Birch", "Alder, Cy|Alder, B"),
        ("Cy Alder Birch", "Alder-Birch,C|AlderBirch, Cy", "Alder, B"),
        ("Lou van Alder", "Van Alder,L|Alder, Lou van|VanAlder, Lou", "Van Birch, Lou"),
        ("Van Alder", "Van Alder, Lou", "Van Birch, A"),
        ("Ding Li Ren", "Ding, Liren|Liren Ding|Ding,L", "Ding, Yixin"),
        ("Зои\u{306}ка", "Зойка, А", "Зоя"),
        ("player41", "player41|Player41", "player414|player|player_41"),
        ("ann_b", "Ann_B", "annb|ann-b|ann|Ann, Bo"),
        ("Player 1", "Player 1", "Player 12"),
    ];
    for (asked, fitting, others) in cases {
        for written in fitting.split('|') {
            assert!(query(asked).finds(&PlayerName::read(written)), "{asked} should find {written}");
            assert!(query(asked).concerns(written), "{asked} should concern {written}");
        }
        for written in others.split('|') {
            assert!(!query(asked).finds(&PlayerName::read(written)), "{asked} should not find {written}");
        }
    }
    assert_eq!(NameQuery::new(" ,. "), None);
}

/// Groups spellings that are separated by `|`. Each is `name`, `name@year:rating`, or either with `#fide id` after it,
/// and has five games.
fn people(spellings: &str) -> People {
    let spelling = |text: &str| {
        let (text, fide_id) =
            text.split_once('#').map_or((text, None), |(text, id)| (text, FideId::read(id)));
        let (name, rated) = text.split_once('@').unwrap_or((text, ":"));
        let (year, rating) = rated.split_once(':').unwrap();
        let mut career = Career::default();
        (0..5).for_each(|_| career.add_game(year.parse().ok(), rating.parse().ok(), Some(1)));
        PlayerSpelling::new(name.to_owned(), fide_id, career)
    };
    People::group(spellings.split('|').map(spelling).collect())
}

fn sorted(texts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut texts: Vec<String> = texts.collect();
    texts.sort();
    texts.join(separator)
}

#[test]
fn spellings_are_grouped_by_ids_names_and_ratings() {
    for (spellings, expected) in [
        ("Alder, Hilda|Alder,Hi|Hilda Alder|Alder,Ha", "Alder, Hilda=Alder,Hi=Hilda Alder|Alder,Ha"),
        ("Alder, Hilda|Alder, Hans|Alder,H", "Alder, Hans|Alder, Hilda|Alder,H"),
        (
            "Alder, Hilda@2010:2500|Alder, Hans@2010:1900|Alder,H@2011:2480",
            "Alder, Hans|Alder, Hilda=Alder,H",
        ),
        ("Alder, Hilda@2010:1500|Alder,H@2010:2500", "Alder, Hilda|Alder,H"),
        ("Alder, Hilda@1890:|Alder,H@2010:2500", "Alder, Hilda|Alder,H"),
        ("Alder, Hilda@1970:|Alder,H@2009:2300", "Alder, Hilda|Alder,H"),
        ("Alder, Hilda@1992:2780|Alder,H@2002:2150", "Alder, Hilda|Alder,H"),
        ("Alder, Hilda@1992:2150|Alder,H@2002:2780", "Alder, Hilda=Alder,H"),
        ("Alder, Hilda@2010:2600|Alder,Hilda@2010:1400", "Alder, Hilda|Alder,Hilda"),
        (
            "Alder, Hilda@2010:2500|Alder,Hi NED@2011:2490|Alder,Hi USA",
            "Alder, Hilda=Alder,Hi NED|Alder,Hi USA",
        ),
        ("Alder, Ann@1999:2400|Alder,A ISR", "Alder, Ann|Alder,A ISR"),
        ("Alder, Ann B@2010:2500|Alder,AB USA@2010:2500", "Alder, Ann B=Alder,AB USA"),
        ("Wang, Yu|Wang, Yue", "Wang, Yu|Wang, Yue"),
        ("Li, Na|Li, Nan", "Li, Na|Li, Nan"),
        ("Wang Hao|Wang Hao Yan|Wang, Haoyan", "Wang Hao|Wang Hao Yan=Wang, Haoyan"),
        ("Zhao Jun|Zhao Min Jun", "Zhao Jun|Zhao Min Jun"),
        ("Zhao Jun|Zhao,J|Jun Zhao", "Jun Zhao=Zhao Jun=Zhao,J"),
        ("Nguyen Van Huy|Nguyen Van Huynh", "Nguyen Van Huy|Nguyen Van Huynh"),
        ("Pham Le Thao Nguyen|Nguyen,P|Pham,L", "Nguyen,P|Pham Le Thao Nguyen=Pham,L"),
        ("Alder, Jan|Alder, Janusz", "Alder, Jan|Alder, Janusz"),
        ("Alder, Dmitry@2010:2700|Alder, Dmitrij@2010:2710|Alder,D", "Alder, Dmitrij=Alder, Dmitry=Alder,D"),
        ("Alder, Gary|Alder, Garry", "Alder, Garry|Alder, Gary"),
        ("Alder, Ann|Alder, Ann Beth", "Alder, Ann=Alder, Ann Beth"),
        ("Alder, Ann#1|Alder, Ann#2", "Alder, Ann|Alder, Ann"),
        ("Alder, Ann#1|Birch, Ann#1|Birch,A", "Alder, Ann=Birch, Ann=Birch,A"),
        ("Alder,H@2006:2650|Alder Birch,H@2007:2660", "Alder Birch,H=Alder,H"),
        ("Alder,H@2006:2650|Alder Birch,H@2007:2350", "Alder Birch,H|Alder,H"),
        ("Alder,Hi@2010:2300|Alder Birch,H@2007:2300", "Alder Birch,H|Alder,Hi"),
        ("Hilda,A@2022:2500|Alder,Hilda@2023:2490", "Alder,Hilda=Hilda,A"),
        ("Hilda,A@2022:2200|Alder,Hilda@2023:2490", "Alder,Hilda|Hilda,A"),
        ("Alder,Hi@1962:|Alder, Hilda@1990:2400", "Alder, Hilda|Alder,Hi"),
        ("Alder, Hilda@1992:|Alder,Hi@2020:2400", "Alder, Hilda=Alder,Hi"),
        ("Alder Birch, Hilda@1966:|Alder, Hilda@1980:2300", "Alder Birch, Hilda|Alder, Hilda"),
        ("Alder, Hans Sr|Alder Jr., Hans|Hans Alder Jr", "Alder Jr., Hans=Hans Alder Jr|Alder, Hans Sr"),
        ("Alder,H|Alder Birch,H", "Alder Birch,H|Alder,H"),
        (
            "Alder,H@2006:2650|Alder Birch,H@2007:2660|Alder Cedar,H@2007:2640",
            "Alder Birch,H|Alder Cedar,H|Alder,H",
        ),
        ("Alder, Hilda|Alder-Birch, Hilda|Birch, Hilda", "Alder, Hilda=Alder-Birch, Hilda|Birch, Hilda"),
        ("Alder, Hilda@1990:2550|Alder Birch, Hilda@2015:2200", "Alder Birch, Hilda|Alder, Hilda"),
        ("Alder, Hilda#1|Alder Birch, Hilda#2", "Alder Birch, Hilda|Alder, Hilda"),
        (
            "Alder, Hilda@2000:2600|Alder,H@2010:2600|Alder Birch,H@2005:2600",
            "Alder Birch,H|Alder, Hilda=Alder,H",
        ),
        ("Sultan Khan, Mir|Mir Sultan Khan", "Mir Sultan Khan=Sultan Khan, Mir"),
        ("Bär, Jörg|Baer, Joerg", "Baer, Joerg=Bär, Jörg"),
        ("alder|Alder|alder_77|Alder, Ann", "Alder, Ann|Alder=alder|alder_77"),
        ("Engine 15|Engine 15.1|Engine 1", "Engine 1|Engine 15|Engine 15.1"),
        ("Alder, Ann|Alder, Ann & Birch, Bo|Alder,A", "Alder, Ann & Birch, Bo|Alder, Ann=Alder,A"),
    ] {
        let reversed = spellings.rsplit('|').collect::<Vec<_>>().join("|");
        for spellings in [spellings, &reversed] {
            let spellings_of =
                |person: &Person| sorted(person.spellings.iter().map(|own| own.text.clone()), "=");
            assert_eq!(
                sorted(people(spellings).all().iter().map(spellings_of), "|"),
                expected,
                "{spellings}"
            );
        }
    }
}

#[test]
fn a_query_finds_the_games_that_may_be_those_of_its_player() {
    let strong_and_weak = "Alder, Hilda@2010:2500|Alder, Hans@2010:1900|Alder,H@2011:2480";
    let married = "Alder, Hilda@2006:2650|Alder Birch,H@2007:2660";
    for (spellings, asked, expected) in [
        (strong_and_weak, "Hilda Alder", "Alder, Hilda|Alder,H"),
        (strong_and_weak, "Hans Alder", "Alder, Hans"),
        (strong_and_weak, "Horst Alder", ""),
        (strong_and_weak, "Hylda Alder", "Alder, Hilda|Alder,H"),
        (strong_and_weak, "Hidla Alder", "Alder, Hilda|Alder,H"),
        ("Alder, Gary|Alder, Georgy", "Garry Alder", "Alder, Gary"),
        ("Alder, Yuri|Alder, Jurij|Alder,Y", "Yury Alder", "Alder, Jurij|Alder, Yuri|Alder,Y"),
        ("Alder, Hilda|Alder,Hi NED|Alder,Hi USA", "Alder,Hi USA", "Alder,Hi USA"),
        ("Alder, Marion", "Marian Alder", ""),
        ("Alder Birch, Yuri|Alder Birch, Yves", "Yury Alder", "Alder Birch, Yuri"),
        ("Alder Birch, Hilda|Alder Birch,H", "Hidla Alder", "Alder Birch, Hilda|Alder Birch,H"),
        ("Alder Birch, Hilda|Alder Birch,H", "Horst Alder", "Alder Birch,H"),
        (strong_and_weak, "Alder,H", "Alder, Hans|Alder, Hilda|Alder,H"),
        (strong_and_weak, "=Alder,H", "Alder, Hilda|Alder,H"),
        ("Alder, Hilda|Alder, Hans|Alder,H", "Hans Alder", "Alder, Hans|Alder,H"),
        ("Alder, Hans|Alder,H", "Hilda Alder", "Alder,H"),
        ("Alder, Hilda@2010:1500|Alder,H@2010:2500", "Hilda Alder", "Alder, Hilda"),
        ("Alder, Jan|Alder, Janusz", "Jan Alder", "Alder, Jan"),
        ("Alder, Janusz", "Jan Alder", "Alder, Janusz"),
        ("Alder Birch,I|Cedar Birch,I|Birch,I", "Ivan Alder Birch", "Alder Birch,I"),
        ("Alder, Hans Sr|Alder, Hans Jr|Hans,Al", "Hans Alder Sr", "Alder, Hans Sr"),
        ("Hilda,A@2022:2500|Alder,Hilda@2023:2490", "Alder, Hilda", "Alder,Hilda|Hilda,A"),
        (married, "Hilda Alder", "Alder Birch,H|Alder, Hilda"),
        (married, "Hilda Alder Birch", "Alder Birch,H|Alder, Hilda"),
        (married, "Alder Birch", "Alder Birch,H|Alder, Hilda"),
        (married, "Hans Alder Birch", ""),
        ("Alder, Hilda@2006:2650|Alder Birch,H@2007:2100", "Hilda Alder", "Alder, Hilda"),
        ("Wang Hao|Wang Hao Yan", "Wang Hao", "Wang Hao"),
        ("Wang Yue@2010:2750|Wang Yan@2010:2700|Wang, Y.|Wang,Y@2010:2000", "Wang Yue", "Wang Yue"),
        ("Alder, Ann|Alder,Ann:Birch,Bo|Alder,A / Engine", "Ann Alder", "Alder, Ann"),
        ("Alder, Ann|Alder,Ann:Birch,Bo", "Bo Birch", "Alder,Ann:Birch,Bo"),
        ("Birch, William|Alder,A/Birch,W", "Wilhelm Birch", ""),
        ("Alder, Ann|Alder/Birch", "Alder", "Alder, Ann|Alder/Birch"),
        ("Martin, Thomas|Thomas, M", "Thomas Martin", "Martin, Thomas"),
        ("Alder, Ann#7|Birch, Ann#7|Birch, Ann#8", "Ann Alder", "Alder, Ann|Birch, Ann"),
        ("Alder, Ann#7|Birch, Bo#7|Cedar, Cy#8", "7", "Alder, Ann|Birch, Bo"),
    ] {
        let people = people(spellings);
        let found = people.find(&query(asked));
        let texts = found.iter().flat_map(|person| &person.spellings).map(|spelling| spelling.text.clone());
        assert_eq!(sorted(texts, "|"), expected, "{asked} among {spellings}");
    }
}

#[test]
fn a_syllable_that_is_in_use_beside_a_longer_name_is_a_name_of_its_own() {
    let count_people = |names: [&str; 2], years: u32| {
        let mut career = Career::default();
        (0..years).for_each(|year| career.add_game(Some(2020 + year), Some(2500), None));
        let spellings = names.map(|name| PlayerSpelling::new(name.to_owned(), None, career.clone()));
        People::group(spellings.into()).all().len()
    };
    assert_eq!(count_people(["Xu,Yi", "Xu,Yinglun"], 5), 2);
    assert_eq!(count_people(["Xu,Yi", "Xu,Yinglun"], 1), 1);
    assert_eq!(count_people(["Xu,Y", "Xu,Yinglun"], 5), 1);
    assert_eq!(count_people(["Alder,Hi", "Alder, Hilda"], 5), 1);
}

#[test]
fn two_copies_of_a_game_may_differ_in_a_further_surname() {
    for (a, b, agree) in [
        ("Alder,H", "Alder Birch, Hilda", true),
        ("Birch, Hilda", "Alder-Birch, Hilda", true),
        ("Alder, Gary", "Alder Birch, Garry", true),
        ("Alder Birch, Hilda", "Alder Cedar, Hilda", false),
        ("Alder, Daniel", "Alder Birch, Daniela", false),
        ("Wang Hao", "Wang Hao Yan", false),
    ] {
        let (name_a, name_b) = (PlayerName::read(a), PlayerName::read(b));
        assert_eq!([name_a.agrees_with(&name_b), name_b.agrees_with(&name_a)], [agree; 2], "{a} and {b}");
        assert!(
            !agree
                || name_a.possible_surnames().any(|own| name_b.possible_surnames().any(|other| own == other))
        );
    }
}

#[test]
fn transliterations_and_slips_resemble_each_other_and_relatives_do_not() {
    for (a, b, is_convincing) in [
        ("Korchnoi, Viktor", "Kortschnoj, Victor", Some(true)),
        ("Jussupow, Artur", "Artur Yusupov", Some(true)),
        ("Korchnoi,V", "Kortschnoj, Viktor", Some(false)),
        ("Lagno, Kateryna", "Lahno,Kateri", Some(false)),
        ("Alder, Ann", "Aldr, Ann", Some(false)),
        ("Alder Birch, Ann", "Alder, Ann", Some(false)),
        ("Alderov, Daniel", "Alderova, Daniel", None),
        ("Alder, Daniel", "Alder, Daniela", None),
        ("Alder, Ann", "Alder, Beth", None),
        ("Alder,Will", "Alder, Filemon", None),
        ("Wang,Yanbin", "Fang Yan", None),
        ("Zhu,Yi", "Zhu,Jiner", None),
    ] {
        let (name_a, name_b) = (PlayerName::read(a), PlayerName::read(b));
        let resemblance = Resemblance::between(&name_a, &name_b);
        assert_eq!(resemblance.map(|found| found.is_convincing(false)), is_convincing, "{a} and {b}");
        if resemblance.is_some() {
            assert!(sound_keys(&name_a).iter().any(|key| sound_keys(&name_b).contains(key)), "{a} and {b}");
        }
    }
}

#[test]
fn later_renames_apply_after_earlier_ones() {
    let renames = |pairs: &[(&str, &str)]| {
        let mut renames = Renames::default();
        pairs.iter().for_each(|(old, new)| renames.set(old, new));
        renames
    };
    let first = renames(&[("a", "b")]);
    assert_eq!(first.followed_by(&renames(&[("b", "c")])), renames(&[("a", "c"), ("b", "c")]));
    assert_eq!(first.followed_by(&renames(&[("b", "a")])), renames(&[("b", "a")]));
}

#[test]
fn the_quick_filter_lets_every_slip_of_a_surname_pass() {
    for surname in ["Kortschnoj", "Huebner", "Van der Sterren", "Jussupow", "Geller", "Tal"] {
        let name = PlayerName::read(&format!("{surname}, Ann"));
        let (filter, mut alike) = (ResemblanceFilter::new(&name), 0);
        for at in 0..surname.len() {
            let (before, rest) = surname.split_at(at);
            let swapped: String = rest
                .chars()
                .take(2)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .chain(rest.chars().skip(2))
                .collect();
            let changed =
                ('a'..='z').flat_map(|letter| [format!("{letter}{rest}"), format!("{letter}{}", &rest[1..])]);
            for slip in changed.chain([swapped, rest[1..].to_owned()]) {
                let text = format!("{before}{slip}, Ann");
                if Resemblance::between(&name, &PlayerName::read(&text)).is_some() {
                    alike += 1;
                    assert!(filter.may_pass(&text), "{text}");
                }
            }
        }
        assert!(alike > 0 && !filter.may_pass("Birch, Bo"), "{surname}");
    }
}
