{
 "option_gameguid": "00000000-0000-0000-0000-000000000000",
 "option_game_speed": 30
}
