package io.evenkeel.testing;

/** Each join type as a query over two views, l and r, that share no column names but the key. */
public enum JoinForm {
  INNER("SELECT * FROM l JOIN r ON %s"),
  LEFT("SELECT * FROM l LEFT JOIN r ON %s"),
  RIGHT("SELECT * FROM l RIGHT JOIN r ON %s"),
  FULL("SELECT * FROM l FULL JOIN r ON %s"),
  SEMI("SELECT * FROM l SEMI JOIN r ON %s"),
  ANTI("SELECT * FROM l ANTI JOIN r ON %s"),
  EXISTENCE("SELECT *, EXISTS (SELECT 1 FROM r WHERE %s) FROM l");

  private final String template;

  JoinForm(String template) {
    this.template = template;
  }

  public String on(String condition) {
    return template.replace("%s", condition);
  }
}
