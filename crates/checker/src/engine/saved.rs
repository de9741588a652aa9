//! An engine's tables as bytes, each bound to the mathematics of the definition or game that it belongs to.
//!
//! Tables are written in the order of the writer's definitions and games, which an edit can change without changing
//! the claim. So they are preceded by the fingerprint of each owner, and the reader looks for the owner by that.

use std::io::{self, Read, Write};

use upto_lang::fingerprint::{of_callee, of_game};
use upto_lang::{Callee, GameId};
use upto_number::Assumptions;
use upto_plan::Storage;

use super::{Engine, PRECISIONS};

/// The fingerprints of the owners of saved tables, in the order in which they were written.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Owners {
    tables: Vec<String>,
    /// For each game of the writer's spec; `None` if the claim does not ask about it.
    games: Vec<Option<String>>,
}

/// Takes the first item with this fingerprint. Two with the same have the same values, so either will do.
fn take<T>(items: &mut Vec<(String, T)>, fingerprint: &str) -> io::Result<T> {
    let found = items.iter().position(|(own, _)| own == fingerprint);
    Ok(items.remove(found.ok_or_else(|| io::Error::other("it has a table that this claim does not keep"))?).1)
}

impl Engine {
    /// What keeps its values in a table, in the order of the machines' tables.
    pub fn table_owners(&self) -> impl Iterator<Item = Callee> {
        self.plan.storage.iter().filter(|(_, storage)| matches!(storage, Storage::Table(_))).map(|(callee, _)| *callee)
    }

    pub fn owners(&self) -> Owners {
        let program = &self.plan.program;
        let is_asked = |id: &GameId| self.plan.asked.iter().any(|query| query.game == *id);
        Owners {
            tables: self.table_owners().map(|callee| of_callee(program, callee)).collect(),
            games: (0..program.games.len())
                .map(|id| Some(GameId(id)).filter(is_asked).map(|id| of_game(program, id)))
                .collect(),
        }
    }

    /// Writes a line of JSON with the owners, the tables, and a byte for what they assume.
    pub fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(&self.owners())?)?;
        for precision in PRECISIONS {
            let machine = self.machine_in_use(precision);
            out.write_all(&[machine.is_some().into()])?;
            machine.map_or(Ok(()), |machine| machine.save(out))?;
        }
        self.games.save(out)?;
        // Last, since threads go on filling the tables meanwhile.
        let assumptions = self.machines_in_use().fold(Assumptions::NONE, |all, machine| all | machine.assumptions());
        out.write_all(&[assumptions.to_bits()])
    }

    /// Takes over what [`Self::save`] wrote.
    pub fn restore(&self, input: &mut dyn io::BufRead) -> io::Result<()> {
        let mut line = String::new();
        input.read_line(&mut line)?;
        let games = self.restore_machines(input, &serde_json::from_str(&line)?)?;
        self.games.restore(input, &games)?;
        let assumptions = Assumptions::from_bits(read_byte(input)?);
        self.machines_in_use().for_each(|machine| machine.assume(assumptions));
        Ok(())
    }

    /// Takes over bare tables, which are all that a file of format 1 has.
    pub fn restore_tables(&self, input: &mut dyn Read, saved: &Owners) -> io::Result<()> {
        let games = self.restore_machines(input, saved)?;
        self.games.restore_format_1(input, &games)
    }

    /// Gives this program's game for each of the writer's.
    fn restore_machines(&self, input: &mut dyn Read, saved: &Owners) -> io::Result<Vec<Option<GameId>>> {
        let own = self.owners();
        let mut tables: Vec<_> = own.tables.into_iter().zip(self.table_owners()).collect();
        let tables = saved.tables.iter().map(|owner| take(&mut tables, owner)).collect::<io::Result<Vec<_>>>()?;
        let mut games: Vec<_> = (0..).zip(own.games).filter_map(|(id, game)| Some((game?, GameId(id)))).collect();
        let games: Vec<_> = saved.games.iter().map(|owner| take(&mut games, owner.as_ref()?).ok()).collect();
        for precision in PRECISIONS {
            if read_byte(input)? == 1 {
                self.machine(precision).map_err(|why| io::Error::other(why.to_string()))?.restore(input, &tables)?;
            }
        }
        Ok(games)
    }
}

fn read_byte(input: &mut dyn Read) -> io::Result<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte)?;
    Ok(byte[0])
}
