-- A made-up theatre. Its events are in `productions`, and each other table adds to them.
CREATE TABLE venues (id INTEGER PRIMARY KEY, name TEXT, street TEXT, postcode TEXT, town TEXT);
CREATE TABLE productions (
    id INTEGER PRIMARY KEY, venue_id INTEGER REFERENCES venues, is_public BOOLEAN,
    first_day DATE, last_day DATE
);
CREATE TABLE translations (
    production_id INTEGER REFERENCES productions, locale TEXT, title TEXT, body TEXT
);
CREATE TABLE performances (
    production_id INTEGER REFERENCES productions, starts DATETIME, ends DATETIME,
    venue_id INTEGER REFERENCES venues, status TEXT
);
CREATE TABLE opening_hours (
    production_id INTEGER REFERENCES productions, weekday INTEGER, opens TIME, closes TIME
);
CREATE TABLE tariffs (production_id INTEGER REFERENCES productions, label TEXT, amount DECIMAL);
CREATE TABLE genres (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE production_genres (
    production_id INTEGER REFERENCES productions, genre_id INTEGER REFERENCES genres
);
CREATE TABLE artists (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
CREATE TABLE casts (
    production_id INTEGER REFERENCES productions, artist_id INTEGER REFERENCES artists
);
CREATE TABLE images (production_id INTEGER REFERENCES productions, position INTEGER, url TEXT);

INSERT INTO venues VALUES
    (1, 'Grande Salle', '25, rue Münster', '2160', 'Luxembourg'),
    (2, 'Studio', '11, rue des Exemples', '8018', 'Strassen');
INSERT INTO productions VALUES
    (1, 1, 1, NULL, NULL), (2, 1, 1, '2099-04-01', '2099-06-28'), (3, 2, 1, NULL, NULL),
    (4, 1, 0, NULL, NULL);
INSERT INTO translations VALUES
    (1, 'en', 'The Lighthouse', 'A keeper waits for a ship.'),
    (1, 'fr', 'Le Phare', 'Un gardien attend un navire.'),
    (2, 'en', 'Sixty Costumes', 'From our wardrobe.'),
    (3, 'de', 'Offene Probe', 'Zuschauen erlaubt.'),
    (4, 'en', 'Next Season', 'Not announced yet.');
INSERT INTO performances VALUES
    (1, '2099-03-10 20:00', '2099-03-10 22:00', NULL, NULL),
    (1, '2099-03-11 20:00', '2099-03-11 22:00', NULL, 'sold out'),
    (1, '2099-03-15 17:00', '2099-03-15 19:00', 2, NULL),
    (3, '2099-03-02 18:00', NULL, NULL, NULL),
    (4, '2099-10-01 20:00', NULL, NULL, NULL);
INSERT INTO opening_hours VALUES
    (2, 3, '10:00', '12:00'), (2, 3, '14:00', '18:00'), (2, 6, '10:00', '18:00'),
    (2, 7, '14:00', '18:00');
INSERT INTO tariffs VALUES
    (1, 'Adults', 20), (1, 'Under 26', 8), (1, 'Kulturpass', 1.5), (2, 'Entry', 0);
INSERT INTO genres VALUES (1, 'Theatre'), (2, 'Exhibition'), (3, 'Family');
INSERT INTO production_genres VALUES (1, 1), (1, 3), (2, 2), (3, 1);
INSERT INTO artists VALUES (1, 'Anne', 'Muster'), (2, 'Paul', 'Exemple');
INSERT INTO casts VALUES (1, 1), (1, 2), (3, 1);
INSERT INTO images VALUES
    (1, 2, 'https://theatre.example.org/stage.jpg'), (1, 1, 'https://theatre.example.org/poster.jpg');
