/*!40101 SET NAMES utf8 */;
USE `shop`;
DROP TABLE IF EXISTS `src`;
CREATE TABLE `src` (`id` int NOT NULL AUTO_INCREMENT, `a` text COMMENT 'it\'s;', `b` text, PRIMARY KEY (`id`), KEY `k` (`a`(5))) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE `dst` LIKE `src`;

-- # ON DUPLICATE KEY
INSERT INTO dst SELECT ID, A, "b" FROM src s ON DUPLICATE KEY UPDATE b = VALUES(a), a = s.b
-- right: dst(a=src.a+src.b b=src.a id=src.id) <- src

-- # REPLACE
REPLACE INTO dst SELECT * FROM src # it's
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # UPDATE with a join
UPDATE src s JOIN dst d ON s.id = d.id SET d.a = s.b
-- right: dst(a=src.b | dst.id src.id) <- src

-- # UPDATE with a bare column
UPDATE dst d JOIN (SELECT id, a AS x FROM src) s USING (id) SET b = x
-- right: dst(b=src.a | dst.id src.id) <- src

-- # assignments see earlier ones
UPDATE dst SET a = id, b = a
-- right: dst(a=dst.id b=dst.id) <- dst

-- # DELETE with a join
DELETE d FROM src s JOIN dst d ON s.id = d.id
-- right: dst(| dst.id src.id) <- src

-- # RENAME TABLE
CREATE TABLE n SELECT a FROM src;
RENAME TABLE dst TO o, n TO dst;
DROP TABLE o
-- right: dst(a=src.a) <- src

-- # a column moves
ALTER TABLE dst CHANGE b c text AFTER id;
INSERT INTO dst SELECT * FROM src
-- right: dst(a=src.b c=src.a id=src.id) <- src

-- # a procedure's body does not run
CREATE PROCEDURE p() BEGIN IF x THEN SELECT 1;
END IF;
DELETE FROM dst;
END
-- right: nothing

-- # DELIMITER
DELIMITER $$
CREATE PROCEDURE p() BEGIN DELETE FROM src;
END$$
DELIMITER ;
INSERT INTO dst (a) SELECT b FROM src
-- right: dst(a=src.b) <- src

-- # UPDATE of two tables
UPDATE src, dst SET src.a = dst.b, dst.a = src.b
-- right: dst(a=src.b) src(a=dst.b) <- dst src

-- # DUAL
INSERT INTO dst (a) SELECT 1 FROM DUAL
-- right: dst(a=)

-- # LOAD DATA
LOAD DATA LOCAL INFILE 'x' INTO TABLE dst
-- right: dst(a? b? id?)
