//! Words that say what a value near them is.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::words;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Password,
    Login,
    Pin,
    Code,
    Lock,
    Key,
    Identity,
    Account,
    /// The value only names or counts something.
    Harmless,
}

/// Folded, as the analyzer gives them. A plural in -s needs no entry.
const WORDS: [(Cue, &str); 9] = [
    (
        Cue::Password,
        "password passwd pw pwd pword pass passphrase passcode psk wpa wpa2 passwort kennwort passworter mdp passe \
         contrasena clave senha wachtwoord ww losenord haslo пароль 密码 密碼 パス 비밀 비번",
    ),
    (
        Cue::Login,
        "wifi fi wlan router modem hotspot ssid network broadband internet login logon logins log user \
         username portal admin guest email gmail icloud outlook netflix amazon paypal facebook benutzer \
         usuario identifiant utente",
    ),
    (
        Cue::Pin,
        "pin nip puk cvv cvc cv2 passcode combination combo kombination combinaison combinacion \
         combinazione geheimzahl pincode digicode keycode unlock пин 暗証",
    ),
    (Cue::Code, "code codigo codice kod код"),
    (
        Cue::Lock,
        "lock padlock keypad keysafe lockbox keybox safe alarm disarm gate door locker garage entry \
         entrance intercom buzzer barrier shed suitcase luggage voicemail schloss tur haustur tresor porte portail cadenas \
         coffre alarme puerta portal candado alarma porta portao cadeado cancello lucchetto slot kluis 门锁",
    ),
    (
        Cue::Key,
        "key token secret recovery backup 2fa mfa otp seed mnemonic licence license activation api apikey \
         wallet schlussel cle chave",
    ),
    (
        Cue::Identity,
        "passport national ssn social sin ni nino nhs medicare tfn utr ein itin tax dl driving drivers aadhaar pan \
         pps ppsn iban routing aba sort bsb transit reisepass ausweis steuer passeport secu pasaporte dni \
         nie nif cpf passaporte passaporto fiscale bsn",
    ),
    (
        Cue::Account,
        "account acct acc bank card visa mastercard amex debit credit savings checking chequing konto karte \
         compte carte cuenta tarjeta conta cartao conto",
    ),
    (
        Cue::Harmless,
        "serial sn model part size ref reference order booking confirmation ticket case claim invoice \
         tracking member membership policy customer student employee staff loyalty meter reading zip post \
         postcode postal area promo discount coupon voucher error fault exit status course paint colour \
         color room flat unit apt seat bus flight train platform page phone tel mobile call ring ext port \
         version plate reg",
    ),
];

/// German and Dutch join these to the name of what they open.
const ENDINGS: [(Cue, &str); 4] = [
    (Cue::Password, "passwort"),
    (Cue::Pin, "kombination"),
    (Cue::Code, "code"),
    (Cue::Lock, "schloss"),
];

/// A set of cues.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cues(u16);

impl Cues {
    pub fn of(text: &str) -> Self {
        let mut cues = Self::default();
        let mut words = words::Words::new(text);
        while let Some(word) = words.advance() {
            cues = cues.and(of_word(&word.text));
        }
        cues
    }

    fn one(cue: Cue) -> Self {
        Self(1 << cue as u16)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & Self::one(cue).0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

fn of_word(word: &str) -> Cues {
    static BY_WORD: LazyLock<FxHashMap<String, Cues>> = LazyLock::new(|| {
        let mut by_word = FxHashMap::<String, Cues>::default();
        for (cue, list) in WORDS {
            for word in list.split_whitespace() {
                let known = by_word.entry(words::folded(word)).or_default();
                *known = known.and(Cues::one(cue));
            }
        }
        by_word
    });
    let singular = || BY_WORD.get(word.strip_suffix('s')?);
    let by_ending = || {
        let (cue, _) = ENDINGS.iter().find(|(_, ending)| word.ends_with(ending))?;
        Some(Cues::one(*cue))
    };
    let listed = BY_WORD.get(word).or_else(singular).copied();
    listed.or_else(by_ending).unwrap_or_default()
}
