//! How hard each item is, from who solved it.

use std::f64::consts::{LN_10, PI};

const MAX_RASCH_ROUNDS: usize = 200;
/// The fit stops once no Newton step is larger than this.
const RASCH_TOLERANCE: f64 = 1e-8;
/// Glicko's `q`, which converts points of rating to log-odds.
const LOG_ODDS_PER_POINT: f64 = LN_10 / 400.0;

/// One solver's try at one item.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub solver: usize,
    pub item: usize,
    pub is_solved: bool,
}

/// The ability of each solver, and the difficulty of each item, on one scale.
#[derive(Clone, Debug)]
pub struct Ratings {
    pub solvers: Vec<f64>,
    pub items: Vec<f64>,
}

/// The likeliest abilities and difficulties of the Rasch model, under standard normal priors. In that model,
/// the chance of a solution is `1 / (1 + exp(difficulty − ability))`.
pub fn rasch(attempts: &[Attempt], solver_count: usize, item_count: usize) -> Ratings {
    let mut ratings = Ratings { solvers: vec![0.0; solver_count], items: vec![0.0; item_count] };
    for _ in 0..MAX_RASCH_ROUNDS {
        let solver_step = ratings.newton_step(attempts, Side::Solvers);
        let item_step = ratings.newton_step(attempts, Side::Items);
        // Only the priors say where zero is, and the steps above find it slowly.
        let mean =
            ratings.solvers.iter().chain(&ratings.items).sum::<f64>() / (solver_count + item_count) as f64;
        ratings.solvers.iter_mut().chain(&mut ratings.items).for_each(|rating| *rating -= mean);
        if solver_step.max(item_step) < RASCH_TOLERANCE {
            break;
        }
    }
    ratings
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Solvers,
    Items,
}

impl Ratings {
    /// Takes a Newton step on the log-posterior for each rating of one side, and returns the largest.
    fn newton_step(&mut self, attempts: &[Attempt], side: Side) -> f64 {
        let ratings = if side == Side::Solvers { &self.solvers } else { &self.items };
        // The prior alone has a gradient of minus the rating, and a curvature of one.
        let mut gradients: Vec<_> = ratings.iter().map(|rating| -rating).collect();
        let mut curvatures = vec![1.0; ratings.len()];
        for &Attempt { solver, item, is_solved } in attempts {
            let chance = 1.0 / (1.0 + (self.items[item] - self.solvers[solver]).exp());
            let (index, sign) = if side == Side::Solvers { (solver, 1.0) } else { (item, -1.0) };
            gradients[index] += sign * (f64::from(is_solved) - chance);
            curvatures[index] += chance * (1.0 - chance);
        }
        let ratings = if side == Side::Solvers { &mut self.solvers } else { &mut self.items };
        let mut largest = 0.0_f64;
        for (index, rating) in ratings.iter_mut().enumerate() {
            let step = gradients[index] / curvatures[index];
            *rating += step.clamp(-1.0, 1.0);
            largest = largest.max(step.abs());
        }
        largest
    }
}

/// A solver or an item in Glickman's rating system.
#[derive(Clone, Copy)]
struct Player {
    rating: f64,
    /// The square of the rating's deviation.
    variance: f64,
}

impl Player {
    const NEW: Self = Self { rating: 1500.0, variance: 350.0 * 350.0 };

    fn after_match(self, opponent: Self, has_won: bool) -> Self {
        let q = LOG_ODDS_PER_POINT;
        // Glicko's `g`: the less is known of the opponent, the less the match counts.
        let weight = (1.0 + 3.0 * q * q * opponent.variance / PI.powi(2)).sqrt().recip();
        let expected = 1.0 / (1.0 + (-q * weight * (self.rating - opponent.rating)).exp());
        let variance = (self.variance.recip() + (q * weight).powi(2) * expected * (1.0 - expected)).recip();
        Self { rating: self.rating + q * variance * weight * (f64::from(has_won) - expected), variance }
    }
}

/// Glicko ratings, with each attempt in turn played as a match between its solver and its item.
pub fn glicko(attempts: &[Attempt], solver_count: usize, item_count: usize) -> Ratings {
    let mut solvers = vec![Player::NEW; solver_count];
    let mut items = vec![Player::NEW; item_count];
    for &Attempt { solver, item, is_solved } in attempts {
        let solver_before = solvers[solver];
        solvers[solver] = solver_before.after_match(items[item], is_solved);
        items[item] = items[item].after_match(solver_before, !is_solved);
    }
    let ratings = |players: Vec<Player>| players.into_iter().map(|player| player.rating).collect();
    Ratings { solvers: ratings(solvers), items: ratings(items) }
}
