//! What an instruction reads and writes, by alias class.

use gml2rs_ir::NameId;

/// A set of alias classes. Two accesses of different classes never touch the same memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locations(u64);

impl Locations {
    pub const COUNT: usize = u64::BITS as usize;
    pub const NONE: Locations = Locations(0);
    pub const ALL: Locations = Locations(u64::MAX);
    /// The elements of arrays and lists.
    pub const ELEMENTS: Locations = Locations(1);
    /// The lengths and storage blocks of arrays and lists.
    pub const LENGTHS: Locations = Locations(1 << 1);
    pub const GRID_CELLS: Locations = Locations(1 << 2);
    /// Which contents each data structure handle names.
    pub const HANDLES: Locations = Locations(1 << 3);
    /// What selects a static method: static structs, and whether a struct has a member table.
    pub const DISPATCH: Locations = Locations(1 << 4);
    /// Arena addresses, which a collection changes.
    pub const ADDRESSES: Locations = Locations(1 << 5);
    /// [`Variable`](super::Variable)s.
    pub const VARIABLES: Locations = Locations(1 << 6);
    /// All other state, such as maps, buffers and the random generator.
    pub const OTHER: Locations = Locations(1 << 7);
    const FIRST_MEMBER_BIT: u32 = 8;
    /// Every member, global and static.
    pub const MEMBERS: Locations = Locations(u64::MAX << Locations::FIRST_MEMBER_BIT);

    /// The class of the members, globals and statics that are called `name`.
    pub fn member(name: NameId) -> Locations {
        let class_count = u64::BITS - Locations::FIRST_MEMBER_BIT;
        Locations(1 << (Locations::FIRST_MEMBER_BIT + name.0 % class_count))
    }

    pub const fn union(self, other: Locations) -> Locations {
        Locations(self.0 | other.0)
    }

    pub fn intersects(self, other: Locations) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The index of each class in the set.
    pub fn indexes(self) -> impl Iterator<Item = usize> {
        let without_lowest = |bits: &u64| Some(bits & (bits - 1)).filter(|rest| *rest != 0);
        let first = Some(self.0).filter(|bits| *bits != 0);
        std::iter::successors(first, without_lowest).map(|bits| bits.trailing_zeros() as usize)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub reads: Locations,
    pub writes: Locations,
    /// Whether it can leave an error pending.
    pub can_fail: bool,
    /// Whether it can grow the arena. Its result may then have an identity of its own.
    pub allocates: bool,
    /// Whether it observes `self` and `other`.
    pub reads_scopes: bool,
}

impl Effects {
    pub const NONE: Effects = Effects {
        reads: Locations::NONE,
        writes: Locations::NONE,
        can_fail: false,
        allocates: false,
        reads_scopes: false,
    };
    /// The effects of arbitrary GML.
    pub const ANY: Effects = Effects::NONE
        .reading(Locations::ALL)
        .writing(Locations::ALL)
        .failing()
        .allocating()
        .scoped();

    pub const fn reading(self, locations: Locations) -> Effects {
        Effects { reads: self.reads.union(locations), ..self }
    }

    pub const fn writing(self, locations: Locations) -> Effects {
        Effects { writes: self.writes.union(locations), ..self }
    }

    pub const fn failing(self) -> Effects {
        Effects { can_fail: true, ..self }
    }

    pub const fn allocating(self) -> Effects {
        Effects { allocates: true, ..self }
    }

    pub const fn scoped(self) -> Effects {
        Effects { reads_scopes: true, ..self }
    }
}
