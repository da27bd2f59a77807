-- A made-up museum: its events and people do not exist. All but the exhibition repeat without end.
-- museum.db is built from this file:  sqlite3 museum.db < museum.sql
CREATE TABLE places (id INTEGER PRIMARY KEY, name TEXT, street TEXT, postcode TEXT, town TEXT);
INSERT INTO places VALUES
    (1, 'Museum of Small Wonders', '25, rue des Exemples', 'L-2160', 'Luxembourg'),
    (2, 'Old Observatory', 'rue des Étoiles 3', '4208', 'Esch/Alzette'),
    (3, 'Station forecourt', 'place de la Gare', '7520', 'Miersch'),
    (4, 'Beech wood', NULL, NULL, NULL);

CREATE TABLE people (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
INSERT INTO people VALUES (1, 'Anne', 'Muster'), (2, 'Pit', 'Beispill');

CREATE TABLE events (
    id INTEGER PRIMARY KEY, title TEXT, title_fr TEXT,
    first_day TEXT, last_day TEXT, starts TEXT, ends TEXT, opening_hours TEXT, repeats TEXT, status TEXT,
    kind TEXT, ages TEXT, price TEXT, place INTEGER, meeting_point INTEGER, guide INTEGER,
    picture TEXT, tickets TEXT, text_en TEXT, text_fr TEXT
);
INSERT INTO events VALUES
    (1, 'Fossil workshop', 'Atelier fossiles',
     '2026-01-10', NULL, '14h30', '16h', NULL, 'FREQ=MONTHLY;BYDAY=2SA', NULL,
     'Workshop', '6 - 10 Joer', '7,50 €', 1, NULL, 1,
     'ammonite.svg', 'https://museum.example.org/tickets/fossils',
     'Split a slab of shale and take your ammonite home.',
     'Fendez une plaque de schiste et emportez votre ammonite.'),
    (2, 'Night under the stars', 'Nuit sous les étoiles',
     '16/01/2026', NULL, '22:00', '01:00', NULL, 'FREQ=MONTHLY;BYDAY=3FR', NULL,
     'Guided tour', '12+', 'Adults 8 €, children 4 €', 2, NULL, 2,
     'saturn.svg', 'https://museum.example.org/tickets/stars',
     'The big telescope, hot chocolate and, with luck, the rings of Saturn.',
     'Le grand télescope, un chocolat chaud et, avec un peu de chance, les anneaux de Saturne.'),
    (3, 'Birds at dawn', 'Les oiseaux à l’aube',
     '25 janvier 2026', NULL, '7h', '9h30', NULL, 'FREQ=MONTHLY;BYDAY=4SU', NULL,
     'Excursion', NULL, 'Gratuit', 4, 3, 2,
     'dawn.svg', NULL,
     'A slow walk to learn ten songs. We lend binoculars.',
     'Une promenade tranquille pour apprendre dix chants. Jumelles prêtées.'),
    (4, 'Mushroom walk', 'Balade aux champignons',
     '2026-10-04', NULL, '10:00', '12:00', NULL, 'FREQ=YEARLY;BYMONTH=10;BYDAY=1SU', NULL,
     'Excursion', NULL, '5', 4, NULL, 1,
     NULL, NULL,
     'Bring a basket. We check every find.',
     'Apportez un panier. Nous vérifions chaque trouvaille.'),
    (5, 'Behind the scenes', 'Dans les coulisses',
     '2026-01-08', NULL, '18:00', '19:00', NULL, 'FREQ=MONTHLY;BYDAY=2TH', NULL,
     'Guided tour', 'adultes', 'entrée libre', 1, NULL, 1,
     NULL, NULL,
     'A curator opens the drawers that visitors never see.',
     'Une conservatrice ouvre les tiroirs que le public ne voit jamais.'),
    (6, 'Beetles, ten times life size', 'Coléoptères, dix fois plus grands',
     '2026-01-06', '2035-12-30', NULL, NULL, 'Tue-Sun 10:00-18:00', NULL, NULL,
     'Exhibition', NULL, '6 €', 1, NULL, NULL,
     'beetle.svg', NULL,
     'Forty models show what a magnifying glass only hints at.',
     'Quarante maquettes montrent ce que la loupe laisse seulement deviner.');

-- A further row with an event's id speaks for some of its dates. This one cancels each February's.
CREATE TABLE changes AS SELECT * FROM events WHERE false;
INSERT INTO changes (id, title, title_fr, first_day, repeats, status) VALUES
    (1, 'Fossil workshop', 'Atelier fossiles', '2026-02-14', 'FREQ=YEARLY;BYMONTH=2;BYDAY=2SA', 'cancelled');
