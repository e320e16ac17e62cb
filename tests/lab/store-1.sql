PRAGMA application_id = 1397707348;
PRAGMA user_version = 1;
CREATE TABLE games (key TEXT PRIMARY KEY, result TEXT NOT NULL);
INSERT INTO games VALUES ('won', '{"game": "tanks", "seed": 1, "seat": 0, "ticks": 640, "winner": 0,
  "digest": "50751930874c01bd", "bound": null, "forfeit": null, "players": [
  {"name": "mine.soar", "score": 5, "decisions": 3200, "commands": 16, "refused": 1,
   "refusals": {"group-gone": 1}, "stuck": 0.01, "faults": [], "attended": 14.2},
  {"name": "bot:charge", "score": 1, "decisions": 0, "commands": 0, "refused": 0,
   "refusals": {}, "stuck": 0.0, "faults": [], "attended": 0.0}],
  "seconds": {"total": 0.6, "game": 0.1, "perception": 0.1, "rules": 0.1, "execution": 0.2, "others": 0.1}}');
INSERT INTO games VALUES ('hung', '{"game": "mining", "seed": 2, "seat": 0, "ticks": 0, "winner": null,
  "digest": "", "bound": null, "forfeit": {"player": 0, "reason": "it took over 30 s for one tick", "hung": true},
  "players": [{"name": "slow.py", "score": 0, "decisions": 0, "commands": 0, "refused": 0,
   "refusals": {}, "stuck": 0.0, "faults": [], "attended": 0.0}],
  "seconds": {"total": 0, "game": 0, "perception": 0, "rules": 0, "execution": 0, "others": 0}}');
