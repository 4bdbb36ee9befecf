use std::{cell::Cell, hint::black_box, rc::Rc};

const GUARDS: i64 = 200;
const TICKS: usize = 26000;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Failure,
    Success,
    Running,
}

struct Guard {
    post: i64,
    stamina: i64,
}

impl Guard {
    fn spend(&mut self, amount: i64) {
        self.stamina = (self.stamina - amount).clamp(0, 50);
    }
    fn is_tired(&self) -> bool {
        self.stamina < 5
    }
}

trait Process {
    fn process(&self, guard: &mut Guard) -> Status;
}

struct Behaviour<P: ?Sized = dyn Process> {
    visits: Cell<u64>,
    kind: P,
}

impl Behaviour {
    fn new(kind: impl Process + 'static) -> Rc<Behaviour> {
        Rc::new(Behaviour { visits: Cell::new(0), kind })
    }
    fn tick(&self, guard: &mut Guard) -> Status {
        self.visits.set(self.visits.get() + 1);
        self.kind.process(guard)
    }
}

struct Composite(Vec<Rc<Behaviour>>, Status);

impl Process for Composite {
    fn process(&self, guard: &mut Guard) -> Status {
        self.0
            .iter()
            .map(|child| child.tick(guard))
            .find(|&status| status != self.1)
            .unwrap_or(self.1)
    }
}

struct Condition(fn(&Guard) -> bool);

impl Process for Condition {
    fn process(&self, guard: &mut Guard) -> Status {
        if self.0(guard) { Status::Success } else { Status::Failure }
    }
}

struct Walk(i64);

impl Process for Walk {
    fn process(&self, guard: &mut Guard) -> Status {
        guard.post = (guard.post + self.0) % 97;
        guard.spend(self.0);
        Status::Running
    }
}

struct Rest;

impl Process for Rest {
    fn process(&self, guard: &mut Guard) -> Status {
        guard.spend(-45);
        Status::Success
    }
}

fn main() {
    let (rest, chase) = (Behaviour::new(Rest), Behaviour::new(Walk(5)));
    let when = |test, action| {
        Behaviour::new(Composite(vec![Behaviour::new(Condition(test)), action], Status::Success))
    };
    let choices = vec![
        when(|guard| guard.is_tired(), rest.clone()),
        when(|guard| guard.post % 8 < 2, chase.clone()),
        Behaviour::new(Walk(1)),
    ];
    let brain = black_box(Behaviour::new(Composite(choices, Status::Failure)));
    let mut guards: Vec<_> =
        (0..GUARDS).map(|i| Guard { post: i % 97, stamina: 20 + i % 31 }).collect();
    let mut checksum = 0;
    for _ in 0..TICKS {
        let mut busy = 0;
        for guard in &mut guards {
            if brain.tick(guard) == Status::Running {
                busy += guard.post;
            }
        }
        checksum = (checksum * 33 + busy) % 999_999_937;
    }
    println!("{}\n{}\n{checksum}", rest.visits.get(), chase.visits.get());
}
