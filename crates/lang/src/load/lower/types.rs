//! Types that are still being inferred, and their unification.
//!
//! Each unknown type is a variable, and each use of a value is an equation between types, solved by first-order
//! unification with an occurs check. A definition has one type for all its uses. A type left unknown is a number.

use crate::Type;

/// The most parts that a type may have. A few nested pairs could otherwise make one of astronomical size.
pub const MAX_PARTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty(usize);

pub const TRUTH: Ty = Ty(0);
pub const NUMBER: Ty = Ty(1);

#[derive(Clone)]
enum Node {
    Truth,
    Number,
    Tuple(Vec<Ty>),
    List(Ty),
    Unknown,
    Same(Ty),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clash {
    Different,
    /// The type would contain itself, or have more than [`MAX_PARTS`] parts.
    TooLarge,
}

pub struct Types {
    nodes: Vec<Node>,
}

fn spend(fuel: &mut usize) -> Result<(), Clash> {
    *fuel = fuel.checked_sub(1).ok_or(Clash::TooLarge)?;
    Ok(())
}

impl Types {
    pub fn new() -> Self {
        Self { nodes: vec![Node::Truth, Node::Number] }
    }

    fn add(&mut self, node: Node) -> Ty {
        self.nodes.push(node);
        Ty(self.nodes.len() - 1)
    }

    pub fn unknown(&mut self) -> Ty {
        self.add(Node::Unknown)
    }

    pub fn tuple(&mut self, parts: Vec<Ty>) -> Ty {
        self.add(Node::Tuple(parts))
    }

    pub fn list(&mut self, item: Ty) -> Ty {
        self.add(Node::List(item))
    }

    /// The type of its items, if it is known to be a list.
    pub fn item(&self, ty: Ty) -> Option<Ty> {
        if let Node::List(item) = self.nodes[self.root(ty).0] { Some(item) } else { None }
    }

    pub fn is_unknown(&self, ty: Ty) -> bool {
        matches!(self.nodes[self.root(ty).0], Node::Unknown)
    }

    /// How many lists deep it is known to be.
    pub fn depth(&self, ty: Ty) -> usize {
        std::iter::successors(self.item(ty), |&ty| self.item(ty)).count()
    }

    pub fn known(&mut self, ty: &Type) -> Ty {
        match ty {
            Type::Truth => TRUTH,
            Type::Number => NUMBER,
            Type::List(item) => {
                let item = self.known(item);
                self.list(item)
            }
            Type::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.known(part)).collect();
                self.tuple(parts)
            }
        }
    }

    pub fn root(&self, mut ty: Ty) -> Ty {
        while let Node::Same(next) = self.nodes[ty.0] {
            ty = next;
        }
        ty
    }

    pub fn parts(&self, ty: Ty) -> Option<&[Ty]> {
        if let Node::Tuple(parts) = &self.nodes[self.root(ty).0] { Some(parts) } else { None }
    }

    pub fn unify(&mut self, wanted: Ty, found: Ty) -> Result<(), Clash> {
        self.unify_within(wanted, found, &mut (2 * MAX_PARTS))
    }

    fn unify_within(&mut self, wanted: Ty, found: Ty, fuel: &mut usize) -> Result<(), Clash> {
        spend(fuel)?;
        let (wanted, found) = (self.root(wanted), self.root(found));
        if wanted == found {
            return Ok(());
        }
        let (unknown, other) = match (self.nodes[wanted.0].clone(), self.nodes[found.0].clone()) {
            (_, Node::Unknown) => (found, wanted),
            (Node::Unknown, _) => (wanted, found),
            (Node::Tuple(wanted), Node::Tuple(found)) if wanted.len() == found.len() => {
                return wanted.into_iter().zip(found).try_for_each(|pair| self.unify_within(pair.0, pair.1, fuel));
            }
            (Node::List(wanted), Node::List(found)) => return self.unify_within(wanted, found, fuel),
            _ => return Err(Clash::Different),
        };
        self.check_absent(unknown, other, fuel)?;
        self.nodes[unknown.0] = Node::Same(other);
        Ok(())
    }

    fn check_absent(&self, unknown: Ty, within: Ty, fuel: &mut usize) -> Result<(), Clash> {
        spend(fuel)?;
        if self.root(within) == unknown {
            return Err(Clash::TooLarge);
        }
        let mut inside = self.parts(within).unwrap_or_default().iter().copied().chain(self.item(within));
        inside.try_for_each(|part| self.check_absent(unknown, part, fuel))
    }

    /// The type as far as it is known, with numbers for the rest.
    pub fn resolve(&self, ty: Ty) -> Result<Type, Clash> {
        self.resolve_within(ty, &mut { MAX_PARTS })
    }

    fn resolve_within(&self, ty: Ty, fuel: &mut usize) -> Result<Type, Clash> {
        spend(fuel)?;
        Ok(match &self.nodes[self.root(ty).0] {
            Node::Truth => Type::Truth,
            Node::Tuple(parts) => {
                Type::Tuple(parts.iter().map(|&part| self.resolve_within(part, fuel)).collect::<Result<_, _>>()?)
            }
            Node::List(item) => self.resolve_within(*item, fuel)?.listed(),
            _ => Type::Number,
        })
    }

    pub fn describe(&self, ty: Ty) -> String {
        fn shape(ty: &Type) -> String {
            match ty {
                Type::Truth => "truth value".to_owned(),
                Type::Number => "number".to_owned(),
                Type::List(item) => format!("[{}]", shape(item)),
                Type::Tuple(parts) => format!("({})", parts.iter().map(shape).collect::<Vec<_>>().join(", ")),
            }
        }
        match self.resolve(ty) {
            Ok(tuple @ Type::Tuple(_)) => format!("a tuple {}", shape(&tuple)),
            Ok(list @ Type::List(_)) => format!("a list {}", shape(&list)),
            Ok(simple) => format!("a {}", shape(&simple)),
            Err(_) => "a very large tuple".to_owned(),
        }
    }
}
