// The imaginary game that the generated mod folder is written for.
sound_play(sound)
sound_play_pitch(sound, pitch)
sprite_add(path, frames, x, y)
draw_sprite_ext(sprite, frame, x, y, xscale, yscale, angle, colour, alpha)
draw_text(x, y, text)
draw_set_alpha(alpha)
weapon_post(kick, push, shake)
screen_shake(x, y, amount)
projectile_hit(target, damage, push, direction)
button_check(player, button)
wall_between(x1, y1, x2, y2)
difficulty*
sprite sprIdle
sprite sprWalk
sprite sprHurt
sprite sprDead
sprite sprShell
sprite sprFlash
sound sndShot
sound sndHurt
sound sndBlast
sound sndReload
sound sndRoar
object Actor
object Hero : Actor
object Monster : Actor
object Raider : Monster
object Shot
object Pellet : Shot
object Rocket : Shot
object Fume
object Blast
object Crate
