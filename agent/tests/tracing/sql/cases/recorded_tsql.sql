SET ANSI_NULLS ON
GO
CREATE TABLE [dbo].[src] ([id] [int] NOT NULL, [a] [nvarchar](max), [b] [nvarchar](50), CONSTRAINT [pk] PRIMARY KEY CLUSTERED ([id] ASC)) ON [PRIMARY]
GO
CREATE TABLE dst (id int, a text, b text)
CREATE TABLE ident (n int IDENTITY(1, 1), a text, b text)
GO

-- # UPDATE of an alias
UPDATE d SET a = s.B FROM dst d JOIN [SRC] s ON s.id = d.id
-- right: dst(a=src.b | dst.id src.id) <- src

-- # a temporary table, and no semicolons
IF OBJECT_ID('tempdb..#src') IS NOT NULL DROP TABLE #src;
SELECT TOP 5 x = b INTO #src FROM src WITH (NOLOCK)
INSERT INTO dst (a, b) SELECT x, a FROM #src, src
DROP TABLE #src
-- right: dst(a=src.b b=src.a) <- src

-- # APPLY
INSERT dst (a, b) SELECT x, value FROM src CROSS APPLY (SELECT a + @p AS x) q OUTER APPLY STRING_SPLIT(b, ',')
-- right: dst(a=src.a b=src.b | src.b) <- src

-- # an identity column has no position
INSERT INTO ident SELECT a, b FROM src
-- right: ident(a=src.a b=src.b) <- src

-- # recursion needs no keyword
WITH r AS (SELECT id FROM src UNION ALL SELECT id + 1 FROM r) INSERT INTO dst (id) SELECT id FROM r
-- right: dst(id=src.id) <- src

-- # a procedure's body does not run
CREATE PROC p AS SELECT 1;
DELETE FROM dst
GO
SELECT a FROM src
-- right: <- src

-- # a handler may not run
BEGIN TRY
INSERT dst (a) SELECT a FROM src;
END TRY
BEGIN CATCH
ROLLBACK;
INSERT dst (b) SELECT a FROM src;
END CATCH;
SELECT a FROM ident
-- right: dst(a=src.a) <- ident src !

-- # FOR XML
INSERT dst (a) SELECT (SELECT a, b FROM src FOR XML PATH(''))
-- right: dst(a=src.a+src.b) <- src
