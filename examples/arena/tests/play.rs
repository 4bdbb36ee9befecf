//! Plays the game with no window.

use arena::{Game, Input, Role, Scene};
use gml2rs_runtime::Error;

/// The frame by which the cutscene has ended.
const CUTSCENE: usize = 300;

/// Stands still, and fires at the nearest enemy.
fn marksman(scene: &Scene) -> Input {
    let hero = scene.shapes.iter().find(|shape| matches!(shape.role, Role::Player(_)));
    let Some(hero) = hero.map(|hero| hero.circle) else { return Input::default() };
    let enemies = scene.shapes.iter().filter(|shape| matches!(shape.role, Role::Enemy(_)));
    let nearest = enemies
        .map(|enemy| [enemy.circle.x, enemy.circle.y])
        .min_by_key(|[x, y]| (x - hero.x).hypot(y - hero.y) as u32);
    Input { aim: nearest.unwrap_or_default(), fire: nearest.is_some(), ..Input::default() }
}

fn idle(_: &Scene) -> Input {
    Input::default()
}

fn play(game: &mut Game, frames: usize, player: impl Fn(&Scene) -> Input) -> Result<Scene, Error> {
    for _ in 0..frames {
        let input = player(&game.scene()?);
        game.advance(input)?;
    }
    game.scene()
}

fn bullets(scene: &Scene) -> usize {
    scene.shapes.iter().filter(|shape| shape.role == Role::Bullet).count()
}

#[test]
fn the_cutscene_holds_the_player_until_it_ends() -> Result<(), Error> {
    let game = &mut Game::new(1)?;
    let hero = game.scene()?.shapes[0].circle;
    let restless = |_: &Scene| Input { walk: [1.0, 0.0], fire: true, ..Input::default() };
    let scene = play(game, 45, restless)?;
    assert_eq!((scene.shapes[0].circle, bullets(&scene)), (hero, 0));
    assert_eq!(scene.progress.speech.unwrap().words, "Nobody");

    let scene = play(game, CUTSCENE - 45, restless)?;
    assert_eq!((&*scene.progress.headline, &scene.progress.speech), ("WAVE 1", &None));
    assert!(scene.shapes[0].circle.x > hero.x);
    Ok(())
}

#[test]
fn each_weapon_has_its_own_pattern() -> Result<(), Error> {
    for (presses, name, at_once, later) in
        [(0, "BLASTER", 1, 1), (1, "BURST RIFLE", 1, 4), (2, "SHOTGUN", 9, 9)]
    {
        let game = &mut Game::new(1)?;
        play(game, CUTSCENE, idle)?;
        play(game, presses, |_| Input { next_weapon: true, ..Input::default() })?;
        let fired = play(game, 1, |_| Input { fire: true, ..Input::default() })?;
        let counts = (bullets(&fired), bullets(&play(game, 9, idle)?));
        assert_eq!((&*fired.weapon, counts), (name, (at_once, later)));
    }
    Ok(())
}

#[test]
fn a_marksman_reaches_the_warden() -> Result<(), Error> {
    let game = &mut Game::new(1)?;
    for _ in 0..3000 {
        let scene = play(game, 1, marksman)?;
        if scene.progress.headline == "WAVE 3" {
            // Seven crawlers and three gunners.
            assert_eq!(scene.progress.points, 7 * 30 + 3 * 50);
            assert!(scene.shapes.iter().any(|shape| shape.sides == 6));
            return Ok(());
        }
    }
    panic!("the first two waves were not cleared");
}

#[test]
fn rewinding_undoes_a_defeat() -> Result<(), Error> {
    let game = &mut Game::new(1)?;
    let start = play(game, CUTSCENE, idle)?;
    let mut frames = 0;
    while game.scene()?.progress.hero.is_some() {
        game.advance(Input::default())?;
        frames += 1;
        assert!(frames < 600, "the enemies did not win");
    }
    let aftermath = play(game, 30, idle)?;

    (0..frames).for_each(|_| game.rewind());
    assert_eq!(game.scene()?, start);
    assert_eq!(play(game, frames + 30, idle)?, aftermath);
    (0..frames).for_each(|_| game.rewind());
    assert!(play(game, frames, marksman)?.progress.hero.is_some());
    Ok(())
}

#[test]
fn a_new_game_goes_on_from_a_save_in_the_cutscene_or_in_a_fight() -> Result<(), Error> {
    let game = &mut Game::new(1)?;
    for frames in [60, 150] {
        play(game, frames, marksman)?;
        let (save, loaded) = (game.save()?, &mut Game::new(2)?);
        let before = loaded.scene()?;
        assert!(loaded.load(&save[..save.len() - 1]).is_err());
        assert_eq!(loaded.scene()?, before);

        loaded.load(&save)?;
        assert_eq!(play(loaded, 200, marksman)?, play(game, 200, marksman)?);
    }
    Ok(())
}

#[test]
fn an_edited_weapon_changes_in_the_players_hand() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("weapons"))?;
    let edit = |code: &str| std::fs::write(folder.path().join("weapons/blaster.wep.gml"), code);
    let blaster = include_str!("../mods/weapons/blaster.wep.gml");
    let game = &mut Game::new(1)?;
    edit(blaster)?;
    play(game, CUTSCENE, idle)?;
    assert!(game.reload(folder.path())?.is_empty());

    edit(&blaster.replace("shoot(", "repeat (3) shoot("))?;
    assert_eq!(game.reload(folder.path())?, ["blaster"]);
    edit(&blaster.replace("shoot(", "shoot(("))?;
    assert!(game.reload(folder.path()).is_err());
    assert_eq!(bullets(&play(game, 1, |_| Input { fire: true, ..Input::default() })?), 3);
    Ok(())
}
