//! The sliding solver against the mex rule, applied cell by cell.

use std::collections::HashSet;

use upto_solver::sliding::{Cell, Convention, Ray, SlidingGame, SlidingSolver};
use upto_solver::{Halt, Memory, Meter};

/// The cells of each value up to `highest`, from the values that each row, column and diagonal has had.
fn by_mex(game: &SlidingGame, convention: Convention, highest: u32, last: u64) -> Vec<Vec<Cell>> {
    let side = last as usize + 1;
    let terminals: HashSet<_> = game.terminals().iter().collect();
    let far = game.terminals().last().map_or(0, |cell| cell.size());
    let (mut rows, mut columns, mut diagonals) = (vec![0u64; side], vec![0u64; side], vec![0u64; 2 * side]);
    let mut cells = vec![Vec::new(); highest as usize + 1];
    for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        let cell = Cell { x: x as u64, y: y as u64 };
        let diagonal = &mut diagonals[side + x - y];
        let seen = rows[x] | columns[y] | if game.has_diagonal() { *diagonal } else { 0 };
        let is_terminal = cell.size() <= far && terminals.contains(&cell);
        let value = if is_terminal { u32::from(convention == Convention::Misere) } else { seen.trailing_ones() };
        if value <= highest {
            [&mut rows[x], &mut columns[y], diagonal].into_iter().for_each(|line| *line |= 1 << value);
            cells[value as usize].push(cell);
        }
    }
    cells.iter_mut().for_each(|cells| cells.sort());
    cells
}

#[test]
fn random_games_agree_with_the_mex_across_halts_and_saves() {
    let mut random = fastrand::Rng::with_seed(1);
    let meter = Meter::unlimited();
    for round in 0..400 {
        let (last, reach) = if round % 20 == 0 { (4500, [6, 2500][round / 20 % 2]) } else { (200, random.u64(1..150)) };
        let mut terminals: Vec<_> =
            (0..random.usize(0..30)).map(|_| Cell { x: random.u64(0..reach), y: random.u64(0..reach) }).collect();
        if random.bool() {
            terminals.extend(terminals.clone().into_iter().map(Cell::mirrored));
        }
        let game = SlidingGame::new(random.u8(0..4) > 0, terminals);
        let convention = if random.bool() { Convention::Normal } else { Convention::Misere };
        let highest = random.u32(0..17);
        let fresh = || SlidingSolver::new(&game, convention, highest, meter.memory());
        let (mut solver, mut found) = (fresh(), vec![Vec::new(); highest as usize + 1]);
        while solver.next_size() <= last {
            let through = (solver.next_size() + random.u64(0..last / 4)).min(last);
            if let Ok(shells) = solver.advance(through, &meter.with_steps(random.u64(0..10 * last))) {
                (0..).zip(&mut found).for_each(|(value, cells)| cells.extend(shells.cells(value)));
            }
            if random.bool() {
                let mut bytes = Vec::new();
                solver.save(&mut bytes).unwrap();
                solver = fresh().restore(&mut &bytes[..]).unwrap();
            }
        }
        found.iter_mut().for_each(|cells| cells.sort());
        assert!(found == by_mex(&game, convention, highest, last), "{game:?} {convention:?}");
    }
}

#[test]
fn memory_is_asked_for() {
    let (memory, meter) = (Memory::new(20_000), Meter::unlimited());
    let mut solver = SlidingSolver::new(&SlidingGame::new(true, []), Convention::Normal, 0, &memory);
    assert!(matches!(solver.advance(u64::MAX, &meter), Err(Halt::OutOfMemory { .. })));
}

/// The lower Wythoff numbers are `floor(n*phi)`, which is `(n + isqrt(5*n^2))/2`.
#[test]
fn wythoff_goes_on_in_memory_that_its_lines_would_fill_many_times() {
    let (memory, meter) = (Memory::new(1 << 20), Meter::unlimited());
    let (mut solver, mut n) = (SlidingSolver::new(&SlidingGame::new(true, []), Convention::Normal, 0, &memory), 0u64);
    while solver.next_size() < 60_000_000 {
        for cell in solver.advance(u64::MAX, &meter).unwrap().cells(0).filter(|cell| cell.x < cell.y) {
            n += 1;
            assert_eq!((cell.x, cell.y - cell.x), ((n + (5 * n * n).isqrt()) / 2, n));
        }
    }
    assert!(n > 22_000_000);
}

#[test]
fn trailing_copies_give_the_cells_that_stored_lines_do_across_halts_and_saves() {
    let (mut random, meter) = (fastrand::Rng::with_seed(5), Meter::unlimited());
    let saved = |solver: &SlidingSolver| {
        let mut bytes = Vec::new();
        solver.save(&mut bytes).unwrap();
        bytes
    };
    for round in 0..4 {
        let mut terminals: Vec<_> =
            (0..random.usize(0..9)).map(|_| Cell { x: random.u64(0..40), y: random.u64(0..40) }).collect();
        terminals.extend(terminals.clone().into_iter().map(Cell::mirrored).filter(|_| round % 2 == 0));
        let (game, highest) = (SlidingGame::new(true, terminals), random.u32(0..3));
        let convention = [Convention::Normal, Convention::Misere][round / 2 % 2];
        let tight = Memory::new(1_000_000 * u64::from(highest + 1));
        let new = |memory| SlidingSolver::new(&game, convention, highest, memory);
        let (mut stored, mut trailed) = (new(meter.memory()), new(&tight));
        while stored.next_size() < 8_000_000 {
            let through = stored.next_size() + random.u64(0..4000);
            let found = trailed.advance(through, &meter.with_steps(random.u64(0..20_000)));
            if found.as_ref().err() != Some(&Halt::OutOfSteps) {
                let found = found.unwrap();
                let expected = stored.advance(through, &meter).unwrap();
                assert!(
                    (0..=highest).all(|value| found.cells(value).eq(expected.cells(value))),
                    "{game:?} at {through}"
                );
            }
            if random.u16(..300) == 0 {
                let bytes = saved(&trailed);
                drop(trailed);
                trailed = new(&tight).restore(&mut &bytes[..]).unwrap();
            }
        }
        assert!(saved(&trailed).len() < saved(&stored).len() / 2, "{game:?}");
    }
}

#[test]
fn the_state_of_another_game_is_refused() {
    let solver = |game| SlidingSolver::new(&game, Convention::Normal, 0, &Memory::new(u64::MAX));
    let mut bytes = Vec::new();
    solver(SlidingGame::new(true, [])).save(&mut bytes).unwrap();
    assert!(solver(SlidingGame::new(false, [])).restore(&mut &bytes[..]).is_err());
    assert!(solver(SlidingGame::new(true, [])).restore(&mut &bytes[..bytes.len() - 1]).is_err());
}

/// The value of each cell of a square, as the mex of its literal options.
fn by_options(game: &SlidingGame, convention: Convention, side: u64) -> Vec<(Cell, u32)> {
    let along = |x, y| Ray { start: Cell { x, y }, stride: Cell { x, y } };
    let plain = [along(1, 0), along(0, 1)].into_iter().chain(game.has_diagonal().then_some(along(1, 1)));
    let steps = game.steps().iter().map(|&start| Ray { start, stride: Cell { x: side, y: side } });
    let rays: Vec<Ray> = plain.chain(steps).chain(game.rays().iter().copied()).collect();
    let mut values: Vec<(Cell, u32)> = Vec::new();
    for cell in (0..side).flat_map(|x| (0..side).map(move |y| Cell { x, y })) {
        let mut seen = 0u64;
        for &Ray { start: mut taken, stride } in &rays {
            while taken.x <= cell.x && taken.y <= cell.y {
                seen |= 1 << values[((cell.x - taken.x) * side + cell.y - taken.y) as usize].1.min(62);
                taken = Cell { x: taken.x + stride.x, y: taken.y + stride.y };
            }
        }
        let is_terminal = game.terminals().contains(&cell);
        values
            .push((cell, if is_terminal { u32::from(convention == Convention::Misere) } else { seen.trailing_ones() }));
    }
    values
}

#[test]
fn random_steps_and_rays_agree_with_the_mex_across_halts_and_saves() {
    let mut random = fastrand::Rng::with_seed(2);
    let meter = Meter::unlimited();
    for round in 0..300 {
        let side = if round % 30 == 0 { 260 } else { 70 };
        let reach = [4, 9, 60][round % 3];
        let mut cells = |least, end, most| -> Vec<Cell> {
            (0..random.usize(0..=most)).map(|_| Cell { x: random.u64(least..end), y: random.u64(least..end) }).collect()
        };
        let (mut terminals, mut steps) = (cells(0, reach, 6), cells(1, reach, 3));
        let mut rays: Vec<Ray> = cells(1, reach, 4)
            .into_iter()
            .zip(cells(1, [2, 5][round / 3 % 2], 4))
            .map(|(start, stride)| Ray { start, stride })
            .collect();
        if random.bool() {
            terminals.extend(terminals.clone().into_iter().map(Cell::mirrored));
            steps.extend(steps.clone().into_iter().map(Cell::mirrored));
            rays.extend(
                rays.clone().iter().map(|ray| Ray { start: ray.start.mirrored(), stride: ray.stride.mirrored() }),
            );
        }
        let game = SlidingGame::new(random.bool(), terminals).with_moves(&steps, &rays);
        let convention = if random.bool() { Convention::Normal } else { Convention::Misere };
        let highest = random.u32(0..8);
        let fresh = || SlidingSolver::new(&game, convention, highest, meter.memory());
        let (mut solver, mut found) = (fresh(), Vec::new());
        while solver.next_size() < side {
            let through = (solver.next_size() + random.u64(0..side / 3)).min(side - 1);
            if let Ok(shells) = solver.advance(through, &meter.with_steps(random.u64(0..20 * side))) {
                (0..=highest).for_each(|value| found.extend(shells.cells(value).map(|cell| (cell, value))));
            }
            if random.bool() {
                let mut bytes = Vec::new();
                solver.save(&mut bytes).unwrap();
                solver = fresh().restore(&mut &bytes[..]).unwrap();
            }
        }
        let mut expected = by_options(&game, convention, side);
        expected.retain(|(_, value)| *value <= highest);
        expected.sort();
        found.sort();
        assert!(found == expected, "{game:?} {convention:?}");
    }
}
