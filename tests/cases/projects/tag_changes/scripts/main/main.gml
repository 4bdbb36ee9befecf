show_debug_message([
    asset_has_tags(obj_bat, ["flying", "enemy"]),
    asset_has_tags("obj_bat", ["flying", "boss"]),
    asset_has_any_tag("obj_bat", ["flying", "boss"]),
    asset_has_tags(real(obj_bat), "flying", asset_object),
]);
show_debug_message(tag_get_assets(["flying", "code"]));
show_debug_message([
    asset_add_tags(obj_rat, ["enemy", "small", "boss"]),
    asset_add_tags(obj_rat, "enemy"),
    asset_remove_tags(obj_rat, "small"),
    asset_add_tags("obj_missing", "enemy"),
]);
show_debug_message(asset_get_tags(obj_rat));
show_debug_message(tag_get_asset_ids("enemy", asset_object));
show_debug_message([asset_clear_tags(obj_bat), asset_clear_tags(obj_bat)]);
score = 7;
