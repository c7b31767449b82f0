//! Approvals from each of several teams, where a person may be in more than one and counts once.

/// How many approvals are lacking, at best, if each of `teams` needs `each`. A person is given by
/// the teams that they are in.
pub fn count_lacking(people: &[Vec<usize>], teams: usize, each: usize) -> usize {
    let mut seats = vec![None; teams * each];
    for person in 0..people.len() {
        seat(
            person,
            people,
            each,
            &mut seats,
            &mut vec![false; teams * each],
        );
    }
    seats.iter().filter(|seat| seat.is_none()).count()
}

/// Find this person a seat, moving others to another team of theirs if need be.
fn seat(
    person: usize,
    people: &[Vec<usize>],
    each: usize,
    seats: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    for index in 0..seats.len() {
        if tried[index] || !people[person].contains(&(index / each)) {
            continue;
        }
        tried[index] = true;
        if seats[index].is_none_or(|other| seat(other, people, each, seats, tried)) {
            seats[index] = Some(person);
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::count_lacking;

    #[test]
    fn one_person_counts_for_one_team_whichever_came_first() {
        assert_eq!(count_lacking(&[vec![0, 1]], 2, 1), 1);
        assert_eq!(count_lacking(&[vec![0], vec![0]], 2, 1), 1);
        assert_eq!(count_lacking(&[vec![0, 1], vec![0]], 2, 1), 0);
        assert_eq!(
            count_lacking(&[vec![0, 1], vec![0, 1], vec![0], vec![0], vec![0]], 2, 2),
            0
        );
        assert_eq!(
            count_lacking(&[vec![1], vec![0], vec![0], vec![0]], 2, 2),
            1
        );
    }
}
