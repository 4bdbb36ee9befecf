//! Random numbers. A seed gives the same ones on every engine and platform, but not GameMaker's.

use crate::value::Value;
use crate::vm::State;
use crate::vm::serialization::Part;

functions! {
    random, random_range, irandom, irandom_range, choose,
    random_set_seed, random_get_seed,
    mod_random_set_seed = ["random_set_seed"] for Mods,
    mod_random_get_seed = ["random_get_seed"] for Mods,
    randomize = ["randomize", "randomise"],
    random_nonsync for ModApi,
}

/// What each draw adds to the generator's state.
const INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;
/// The multiplicative inverse of `INCREMENT` modulo 2^64.
const INCREMENT_INVERSE: u64 = 0xF1DE_83E1_9937_733D;
const _: () = assert!(INCREMENT.wrapping_mul(INCREMENT_INVERSE) == 1);

/// A SplitMix64 generator.
#[derive(Clone)]
struct Generator(u64);

impl Generator {
    #[inline]
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(INCREMENT);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// From 0 up to 1.
    #[inline]
    fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    /// From 0 to `last`, inclusive.
    #[inline]
    fn up_to(&mut self, last: u64) -> u64 {
        ((u128::from(self.bits()) * (u128::from(last) + 1)) >> 64) as u64
    }
}

#[derive(Clone)]
pub(crate) struct Random {
    seed: u32,
    main: Generator,
    /// Serves `randomize` and `random_nonsync`, which must not depend on the seed.
    entropy: Generator,
}

impl Default for Random {
    fn default() -> Random {
        Random { seed: 0, main: Generator(0), entropy: Generator(u64::MAX) }
    }
}

impl Random {
    fn restart(&mut self, seed: u32) {
        (self.seed, self.main) = (seed, Generator(seed.into()));
    }

    fn count_draws(&self) -> u64 {
        self.main.0.wrapping_sub(self.seed.into()).wrapping_mul(INCREMENT_INVERSE)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.main.up_to(last as u64) as usize);
        }
    }
}

pub(crate) const RANDOM: Part = Part {
    name: "random",
    write: |out| {
        let Random { seed, main, entropy } = &out.w.library.random;
        out.put(seed);
        out.bits(main.0);
        out.bits(if out.for_checksum { 0 } else { entropy.0 });
    },
    read: |input| {
        let (seed, main, entropy) = (input.get()?, input.bits()?, input.bits()?);
        input.w.library.random =
            Random { seed, main: Generator(main), entropy: Generator(entropy) };
        Ok(())
    },
};

impl State {
    pub(crate) fn seed(&mut self, seed: u64) {
        self.library.random.restart((seed ^ seed >> 32) as u32);
        self.set_entropy(!seed);
    }

    pub(crate) fn set_entropy(&mut self, entropy: u64) {
        self.library.random.entropy = Generator(entropy);
    }
}

/// A number from 0 up to `limit`.
#[inline]
pub fn random(w: &mut State, limit: f64) -> f64 {
    w.library.random.main.fraction() * limit
}

/// A number between the two.
#[inline]
pub fn random_range(w: &mut State, from: f64, to: f64) -> f64 {
    from + random(w, to - from)
}

/// A whole number from 0 to `last`, inclusive.
#[inline]
pub fn irandom(w: &mut State, last: i64) -> i64 {
    irandom_range(w, 0, last)
}

/// A whole number between the two, inclusive.
#[inline]
pub fn irandom_range(w: &mut State, from: i64, to: i64) -> i64 {
    from.min(to).wrapping_add_unsigned(w.library.random.main.up_to(from.abs_diff(to)))
}

/// One of the values, or 0 if there are none.
#[inline]
pub fn choose(w: &mut State, values: &[Value]) -> Value {
    let Some(last) = values.len().checked_sub(1) else { return Value::ZERO };
    values[w.library.random.main.up_to(last as u64) as usize]
}

/// Restarts the sequence from the low 32 bits of `seed`. `fix_range_bug` has no effect.
pub fn random_set_seed(w: &mut State, seed: i64, _fix_range_bug: Option<bool>) {
    w.library.random.restart(seed as u32);
}

/// The seed that the sequence started from.
pub fn random_get_seed(w: &State) -> u32 {
    w.library.random.seed
}

/// Restarts the sequence from `seed`, or resumes it from a result of `random_get_seed`.
pub fn mod_random_set_seed(w: &mut State, seed: i64, _fix_range_bug: Option<bool>) {
    w.library.random.restart(seed as u32);
    let draw_count = seed.max(0) as u64 >> 32;
    w.library.random.main.0 =
        w.library.random.main.0.wrapping_add(draw_count.wrapping_mul(INCREMENT));
}

/// The generator's current state: the seed, plus 2^32 for each number drawn since. It is an int64
/// if a real cannot hold it.
pub fn mod_random_get_seed(w: &mut State) -> Value {
    // A larger count does not fit in a positive int64.
    if w.library.random.count_draws() >= 1 << 31 {
        let seed = w.library.random.main.bits() as u32;
        w.library.random.restart(seed);
    }
    let state = (w.library.random.count_draws() << 32 | u64::from(w.library.random.seed)) as i64;
    if state < 1 << f64::MANTISSA_DIGITS { Value::real(state as f64) } else { w.heap.int64(state) }
}

/// Restarts the sequence from a seed that the host's entropy decides, and gives that seed.
pub fn randomize(w: &mut State) -> u32 {
    let seed = w.library.random.entropy.bits() as u32;
    w.library.random.restart(seed);
    seed
}

/// As `random`, without moving the seeded sequence on.
pub fn random_nonsync(w: &mut State, limit: f64) -> f64 {
    w.library.random.entropy.fraction() * limit
}
