mod caching;
mod damage;
mod toy;
